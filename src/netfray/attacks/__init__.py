"""Removal orders and the exact curves that they give."""
