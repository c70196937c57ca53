"""Built-in Natures."""
