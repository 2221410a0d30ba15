"""A camera's message to pixels, and to a time that can be trusted."""
