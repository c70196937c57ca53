"""Mathematics that the full-information problems and their players share."""
