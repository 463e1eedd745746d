"""The `supafone-sidecar` command."""
