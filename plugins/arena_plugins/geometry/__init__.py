"""Halfspaces: exact evaluation, separation, margins, and risk under a Gaussian."""
