"""Scenarios, tournaments and the result store."""
