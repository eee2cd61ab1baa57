"""Ways to train a bundle. Each module's `train` is a Recipe."""
