"""The checks before a tool runs. When one cannot tell, it refuses."""
