"""Why a price is what it is: Shapley values, comparables and importance."""
