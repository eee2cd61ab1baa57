"""Draws random scenes with exact masks. Variety matters here more than realism."""
