"""File names, picture and temperature files, and the archive."""
