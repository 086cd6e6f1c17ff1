"""What every classifier of event pairs shares: its input, its interface, its training and its scores."""
