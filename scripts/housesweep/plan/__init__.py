"""What to run: the config, the model catalogue and the jobs. Imports nothing heavy."""
