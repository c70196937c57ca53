"""Searches for counterexamples, their shrinking and their files; worst cases; dimensions."""
