"""Posts whose [brackets] stand for the spans that the reader takes for places."""

import re

from knockon.models.places.locating import Post


def marked_post(text, reports_impact=False):
    found = enumerate(re.finditer(r"\[.*?\]", text))
    return Post(
        re.sub(r"[\[\]]", "", text), [(m.start() - 2 * i, m.end() - 2 * i - 2) for i, m in found], reports_impact
    )
