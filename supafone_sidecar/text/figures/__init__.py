"""Reading figures, spoken or written."""
