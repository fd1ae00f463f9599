"""Runs plain functions as Dask tasks. Knows no biology."""
