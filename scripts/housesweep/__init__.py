"""Compare house-price models fairly, and price houses with the best of them."""

__version__ = "0.1.0"
