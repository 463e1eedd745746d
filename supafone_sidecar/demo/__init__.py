"""Bundled calls, made up for the purpose, played to a server as a client would play them."""
