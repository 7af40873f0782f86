"""Folds, recipes and fits: everything that learns from training rows."""
