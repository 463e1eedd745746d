"""A brain's live calls: each one, their registry, and what they share."""
