"""The rules of the game: problems, players, losses, records, seeds and errors."""
