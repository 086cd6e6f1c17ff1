"""One module a command, each with a `run(options)` that returns the exit status."""
