"""What the bandit problems and their players share."""
