"""Scores and their uncertainty, computed from held-out prices."""
