"""The scikit-learn classes: validate, call a workflow, set attributes."""
