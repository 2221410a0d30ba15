"""Pictures for people: results drawn on a frame, and a window to show it in."""
