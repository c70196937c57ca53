"""Claims: their syntax, their parameters, the evidence against them, and verdicts."""
