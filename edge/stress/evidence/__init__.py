"""The kinds of evidence that the reference method weighs."""
