"""A real Mosquitto for tests."""
