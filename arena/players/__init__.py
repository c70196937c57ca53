"""Finding, building, adapting and calling plugins."""
