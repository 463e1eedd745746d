"""What the adapters of runtimes that are reached over a network have in common."""
