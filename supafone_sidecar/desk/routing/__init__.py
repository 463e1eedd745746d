"""From what the user said to a plan and one answer."""
