"""Finds, aligns and tracks faces."""
