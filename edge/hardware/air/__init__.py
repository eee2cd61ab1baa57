"""Air sensors."""
