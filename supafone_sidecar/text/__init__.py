"""Words and figures as text. Nothing here knows of a call."""
