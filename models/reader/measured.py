"""How often the ready reader was right on model-labelled posts of disasters that it never saw.

`python -m benchmarks.reader_scores` measures these, and fails where they differ from the weights'.
"""

TEST_POSTS = 600
TEST_DISASTERS = 7
# Of the reported links between two types, and of the reported types, that count in cascades and impacts.
LINK_PRECISION = 0.0
REPORT_PRECISION = 0.0
