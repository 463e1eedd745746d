"""The websocket, the HTTP routes and the console, on FastAPI."""
