"""Bags, videos and photos: reading them, replaying them through the recognizer, writing results."""
