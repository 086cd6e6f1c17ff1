"""A small corpus of our own sentences in EventStoryLine's format."""

import io
import tarfile
from xml.sax.saxutils import escape

DOCUMENT = "annotated_data/v0.9/7/7_1ecbplus.xml.xml"
GOLD = "evaluation_format/full_corpus/v0.9/event_mentions_extended/7/7_1ecbplus.tab"


def document(sentences, events):
    """Tokens are parted by spaces and numbered from 1. Each event is the ids of its tokens: "3_5"."""
    words = [(place, word) for place, sentence in enumerate(sentences) for word in sentence.split()]
    tokens = [
        f'<token t_id="{n}" sentence="{place}">{escape(word)}</token>' for n, (place, word) in enumerate(words, 1)
    ]
    anchors = ["".join(f'<token_anchor t_id="{n}"/>' for n in event.split("_")) for event in events]
    markables = [f'<ACTION_OCCURRENCE m_id="{n}">{held}</ACTION_OCCURRENCE>' for n, held in enumerate(anchors)]
    others = '<ACTION_OCCURRENCE m_id="900"/><LOC_GEO m_id="901"><token_anchor t_id="1"/></LOC_GEO>'
    return f"<Document>{''.join(tokens)}<Markables>{''.join(markables)}{others}</Markables></Document>".encode()


FILES = {
    "LICENSE.md": b"Terms.",
    DOCUMENT: document(
        ["Weather desk", "A 6 . 1 quake cut the café off , and fires spread .", "Shops closed ."],
        ["7", "8_11", "14", "15", "18"],
    ),
    GOLD: b"7\t8_11\tPRECONDITION\n14\t7\tFALLING_ACTION\n14\t15\tnull\n7\t18\tPRECONDITION\n",
}


def packed(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()
