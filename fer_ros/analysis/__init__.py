"""Runs recordings through the recognizer, and writes what the node would have said."""
