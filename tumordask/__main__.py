"""`python -m tumordask` is the `tumordask` command."""

from tumordask.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
