"""The types that pass between stages, errors, and what every command prints with."""
