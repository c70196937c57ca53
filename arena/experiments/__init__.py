"""Scenarios, the result store, and measured sample complexity."""
