"""Measures the figures that the docs give. Never installed."""
