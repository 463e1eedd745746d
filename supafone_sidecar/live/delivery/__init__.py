"""How decisions leave: steers to the runtime, and notices to the application."""
