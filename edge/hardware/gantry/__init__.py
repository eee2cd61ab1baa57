"""Gantries."""
