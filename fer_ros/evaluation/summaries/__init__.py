"""Summaries of recordings that have no labels: by participant and condition, and around events."""
