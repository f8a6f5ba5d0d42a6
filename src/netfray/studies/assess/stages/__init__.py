"""The jobs of the target `assess`."""
