"""A specialist at work, and the tools that it may use."""
