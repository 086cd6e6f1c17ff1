"""vLLM: its installation, its arguments, and a server for as long as a task needs one."""
