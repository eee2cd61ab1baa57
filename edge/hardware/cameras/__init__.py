"""Photo cameras."""
