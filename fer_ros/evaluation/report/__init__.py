"""Evaluations and summaries as plain data, as text for a terminal and as pages."""
