"""Photo and temperature files."""
