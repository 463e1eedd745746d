"""What the agent says of prices, hours and free slots, held against what it was given."""
