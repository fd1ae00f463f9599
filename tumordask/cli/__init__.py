"""The `tumordask` command, one file a subcommand."""
