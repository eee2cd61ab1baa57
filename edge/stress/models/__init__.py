"""A trained bundle, and its rolling vote."""
