"""Whole jobs, shared by the command and the Python API."""
