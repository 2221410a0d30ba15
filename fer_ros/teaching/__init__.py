"""Adapts a model to one person, from a few of their expressions or their resting face alone."""
