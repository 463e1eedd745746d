"""Stand-ins for paid services, so that the framework examples and tests need no key."""
