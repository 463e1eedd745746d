"""Recorded calls, from files as people save them, run through the supervisor in call time."""
