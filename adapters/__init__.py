"""The outside world: files, databases, servers and hubs."""
