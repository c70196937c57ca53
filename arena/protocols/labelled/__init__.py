"""What the protocols of labelled examples need beside their rules: checks, speed and hints."""
