"""How often the ready reader was right on model-labelled posts of disasters that it never saw.

`python -m benchmarks.reader_scores` measures these, and fails where they differ from the weights'.
"""

TEST_POSTS = 600
TEST_DISASTERS = 7
# Of the reported links between two types, and of the reported types, that count in cascades and impacts.
LINK_PRECISION = 0.92
REPORT_PRECISION = 0.95

READY_CORPORA = ("CrisisLex", "IDRISI", "written")
# The ready reader's `model`, `was_saved` and `training_corpora` in the table `classifiers`.
READY_ROW = ("reader", True, ", ".join(READY_CORPORA))
