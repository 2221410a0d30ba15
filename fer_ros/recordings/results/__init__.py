"""What `fer analyze` writes about each frame: tables, ELAN drafts, bags and videos."""
