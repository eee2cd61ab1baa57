"""Frames or rows in; measurements, verdicts and messages stored."""
