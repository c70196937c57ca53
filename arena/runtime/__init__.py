"""Finding and building plugins, and the processes in which they run."""
