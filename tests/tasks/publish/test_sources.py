import polars as pl
import pytest

from knockon.adapters.lake.lake import Lake
from knockon.adapters.readers.reading import Rejection, Tally
from knockon.data_contracts.experiment.experiment import Experiment
from knockon.data_contracts.tables.catalog import INPUT_TABLES
from knockon.tasks.publish.sources import check_sources
from knockon.tasks.step import Step


@pytest.mark.parametrize(("line", "place"), [(3, "a.xml, line 3"), (None, "a.xml")])
def test_a_failed_source_names_its_first_rejected_row(tmp_path, line, place):
    reading = Tally(rejections=[Rejection("a.xml", line, "not XML", "")]).reading(pl.Schema({"text": pl.String()}))
    labels = {"source": "corpora.news"}
    step = Step(
        Lake(tmp_path),
        "tweets",
        1,
        "news",
        {},
        lambda folder: reading.write(folder, "tweets"),
        tables=INPUT_TABLES,
        constants=labels,
    )
    step.run()
    [check] = check_sources(Experiment(name="news"), [step])
    assert not check.success
    assert f"the first at {place}: not XML." in check.observed
