"""The published chains give the independently computed tables."""

import csv

import pytest


def expected(shared_data, name):
    with (shared_data / "expected" / f"{name}.csv").open() as file:
        return {(row.pop("dataset"), row.pop("model")): row for row in csv.DictReader(file)}


def test_every_expected_value(bare_project, shared_data):
    experiment = shared_data.parent / "experiments" / "paper-tables.toml"
    process = bare_project.start("run", experiment, env={"PREFECT_API_URL": None})
    out, err = process.communicate()
    assert process.returncode == 0, err
    assert "Traceback" not in err
    assert "paper-tables was published" in out

    for name, view in (("structure", "structure_summary"), ("validity", "validity_summary")):
        rows = expected(shared_data, name)
        columns = [column for column in next(iter(rows.values())) if column != "members"]
        found = bare_project.sql(
            f"SELECT dataset, {view}.model, members, {', '.join(columns)} FROM {view} JOIN setups USING (setup_id)"
        )
        assert len(found) == len(rows) == 26
        for dataset, model, members, *values in found:
            row = rows[dataset, model]
            assert members == row["members"].split()
            assert values == pytest.approx([float(row[c]) for c in columns], abs=1e-6), (dataset, model)
    assert bare_project.value("SELECT count(*) FROM reference_pairs") == 651

    before = bare_project.results()
    assert "is unchanged since run-000001" in bare_project.knockon("run", experiment).out
    assert bare_project.results() == before
