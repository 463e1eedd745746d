"""Wrapping the application's tools, so that their calls and results are seen."""
