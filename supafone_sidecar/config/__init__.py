"""Reading what developers write by hand: contracts, scenarios and other settings files."""
