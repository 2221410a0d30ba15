"""The nodes, and every executable."""
