"""From scored links to what is causing what, where and since when."""
