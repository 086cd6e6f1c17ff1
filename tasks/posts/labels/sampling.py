"""Which tweets an LLM is asked to label."""

from collections.abc import Sequence
from pathlib import Path

from .contents import write_contents
from .corpus import open_corpus

# The schema of a request lists the text's words, and servers limit its size.
MAX_TEXT_CHARACTERS = 1000

# The texts with the lowest hashes, each as its earliest tweet. MD5 is the same in every version of every library.
_SAMPLE = """
WITH sampled AS (
    SELECT text FROM tweets
    WHERE length(text) <= $longest
    GROUP BY text HAVING NOT bool_or(labelled)
    ORDER BY md5(text) LIMIT $size
)
SELECT * FROM tweets SEMI JOIN sampled USING (text)
QUALIFY row_number() OVER (PARTITION BY text ORDER BY posted_at, strlen(tweet_id), tweet_id) = 1
ORDER BY md5(text)
"""


def write_sample(size: int, days: Sequence[Path], folder: Path) -> None:
    """A text stays in the sample until `size` texts with lower hashes have come."""
    with open_corpus(days, folder) as database:
        sample = database.sql(_SAMPLE, params={"longest": MAX_TEXT_CHARACTERS, "size": size}).pl()
    sample.write_parquet(folder / "tweets.parquet")
    write_contents({"sample": [sample]}, folder)
