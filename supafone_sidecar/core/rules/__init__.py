"""The operator's rules: what matches one, and which apply at this point of a call."""
