"""The data that crosses the sidecar's edges. Imports nothing else of ours."""
