"""One thin runnable module per rule."""
