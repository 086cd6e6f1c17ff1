"""From typed events to what happened, where and since when."""
