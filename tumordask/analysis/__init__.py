"""What a clustering means, and how far to trust it."""
