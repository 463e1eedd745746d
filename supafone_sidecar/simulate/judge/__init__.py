"""Judges what the caller heard against the script's ground truth.

It shares no code, word list or weights with the reflexes, and never sees which arm it judges:
a judge that thought as they do would miss what they miss, and call the hold perfect.
"""
