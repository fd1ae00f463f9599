"""File formats and the run store."""
