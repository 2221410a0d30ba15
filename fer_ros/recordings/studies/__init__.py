"""Many recordings as one study: its manifest and events, and what is measured in each."""
