"""Reading sales files as people have them, into typed tables."""
