"""A run's figures: which there are, what they show, and how they are drawn."""
