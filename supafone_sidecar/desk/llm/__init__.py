"""The desk's models and their prompts."""
