"""CSV and ELAN files, and the times in them, as people save and type them."""
