"""Parsing and printing only. Heavy modules are imported inside the commands."""
