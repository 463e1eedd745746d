"""The sidecar in another process: a client of `/v1/stream`, and a brain built on it."""
