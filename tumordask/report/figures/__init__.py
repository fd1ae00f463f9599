"""The drawings of the report, one file a subject. `tumordask.report.plots` is their public face."""
