"""Distributions on n points: shapes, certified distances, and what the testers share."""
