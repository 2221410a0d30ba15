"""The features of the two published methods."""
