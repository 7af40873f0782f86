"""What the values show of each column: its type, its role, and whether it leaks."""
