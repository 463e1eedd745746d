"""What the reflexes about tools, claims and promises share."""
