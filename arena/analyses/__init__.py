"""Questions that are no verdict: the worst case, dimensions and sample complexity."""
