"""Concepts and solvers that the concept classes share with their learners."""
