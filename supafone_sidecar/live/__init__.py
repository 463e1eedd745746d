"""The asyncio shell around the core: calls, timers, models, transforms and delivery."""
