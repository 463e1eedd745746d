"""What the reflexes that listen to the caller share."""
