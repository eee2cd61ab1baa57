"""Topics, the publisher and Home Assistant."""
