"""The pricing recipe: all that is learned from training sales before any member is fitted."""
