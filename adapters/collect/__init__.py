"""Gets new posts from feeds, Mastodon and Bluesky into a dump folder."""
