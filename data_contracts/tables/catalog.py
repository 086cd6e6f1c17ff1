"""Every table and view, by name."""

from . import cascades, classifiers, graphs, impacts, labels, places, tweets, validity
from . import intervals as evidence
from .runs import QUALITY_CHECKS
from .sources import REJECTED_ROWS, SOURCE_ROWS

# Shown for a failed run too, since they may be why it failed.
INPUT_TABLES = (REJECTED_ROWS.name, SOURCE_ROWS.name)

TABLES = {
    table.name: table
    for table in (
        *graphs.TABLES,
        *validity.TABLES,
        *tweets.TABLES,
        *places.TABLES,
        *labels.TABLES,
        *classifiers.TABLES,
        *evidence.TABLES,
        *impacts.TABLES,
        *cascades.TABLES,
        REJECTED_ROWS,
        SOURCE_ROWS,
        QUALITY_CHECKS,
    )
}
# Each is defined by sql/views/<name>.sql.
VIEWS = {
    view.name: view for module in (graphs, classifiers, evidence, impacts, cascades, validity) for view in module.VIEWS
}
