"""Drive an agent through scripted calls, with and without the supervisor, and compare."""
