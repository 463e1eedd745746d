"""Remote specialists, and the desk as a server, over A2A."""
