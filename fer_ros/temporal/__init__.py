"""What takes more than one frame: steady labels, speech, attention, the addressee, visits."""
