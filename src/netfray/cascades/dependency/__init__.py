"""The cascade `dependency`: secondary extinctions, broken packages, and the thresholds between those two."""
