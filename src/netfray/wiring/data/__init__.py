"""The data sets that the wiring systems learn from: bundled, synthetic or a user's."""
