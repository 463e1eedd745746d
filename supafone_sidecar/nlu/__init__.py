"""The read step: a small trained encoder says what words mean, and code reads flags and codes."""
