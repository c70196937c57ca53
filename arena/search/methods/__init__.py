"""One file for each search over sequences. Each yields after every unit of work."""
