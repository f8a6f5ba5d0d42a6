"""The failures that set off the largest cascade."""
