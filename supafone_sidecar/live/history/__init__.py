"""Stored calls, read or decided again."""
