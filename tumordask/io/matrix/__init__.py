"""Finds the ids and the values in a table of expression, and which way round it is."""
