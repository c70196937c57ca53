"""Spaces of moves and answers that the public API does not have."""
