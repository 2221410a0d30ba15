"""Scores of labelled recordings and data sets, and their reports."""
