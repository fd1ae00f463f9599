"""The stages of a clustering, and the table of methods that combines them."""
