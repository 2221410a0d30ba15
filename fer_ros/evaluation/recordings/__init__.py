"""Scores what was said about recordings against labelled stretches of time."""
