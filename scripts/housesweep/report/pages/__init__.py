"""The report and the evidence sheet."""
