"""A supervisor for live voice agents."""
