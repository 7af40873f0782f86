"""What the Snakefile needs: names of fits, settings files and resources. Nothing heavy."""
