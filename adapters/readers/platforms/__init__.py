"""From records to posts, with one file for each platform.

Each has `read(record)`. It gives None for a record that is not its own. Otherwise it gives posts, reasons to leave
something out, or the records inside, which are offered to every platform in turn.
"""

from . import apify, bluesky, feeds, mastodon, reddit, telegram, x_api, x_archive, zeeschuimer

PLATFORMS = (feeds, bluesky, mastodon, telegram, reddit, zeeschuimer, apify, x_archive, x_api)
