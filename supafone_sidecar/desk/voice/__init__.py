"""The desk behind a voice agent."""
