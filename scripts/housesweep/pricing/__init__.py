"""The pricing portfolio, its blend and the saved model."""
