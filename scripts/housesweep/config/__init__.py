"""The schema of config.yaml, its studies and the model catalogue. Knows no result's path."""
