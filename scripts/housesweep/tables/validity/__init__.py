"""Which sales count."""
