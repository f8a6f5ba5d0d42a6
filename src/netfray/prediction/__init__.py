"""Curve predictors and their inputs."""
