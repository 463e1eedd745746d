"""Who is on a desk and what they may do, from the team file and its policy."""
