"""What a desk keeps between runs."""
