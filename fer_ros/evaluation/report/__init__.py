"""An evaluation as plain data, as text for a terminal and as a page."""
