"""A rendered bench, for the demo, tests and training."""
