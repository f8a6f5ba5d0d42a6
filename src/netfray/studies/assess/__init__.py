"""The target `assess`: the same analysis for many networks, and a comparison of their groups."""
