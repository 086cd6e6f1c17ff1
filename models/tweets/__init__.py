"""What can be read from tweets' text: triggers, event types, places, times, near-duplicates and labels."""
