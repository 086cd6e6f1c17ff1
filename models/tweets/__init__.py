"""What can be read from tweets' text alone: triggers, places and near-duplicates."""
