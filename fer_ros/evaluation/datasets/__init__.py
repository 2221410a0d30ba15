"""Scores and cross-validates methods on labelled pictures, and repeats the papers' experiments."""
