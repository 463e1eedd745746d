"""Which language a text is in, and which one it names."""
