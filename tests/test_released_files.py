"""Model files that a release saved give the tables that they gave then."""

import csv
import io
import json

import pytest
from support import ROOT, run
from walk import report_parts

FOLDER = ROOT / "crates/chronosage/tests/fixtures/format-1"
SAVED = json.loads((FOLDER / "tables.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", SAVED)
def test_tables_and_inference_are_as_they_were(name):
    for command, expected in SAVED[name]["tables"].items():
        table, *options = command.split()
        found = list(
            csv.reader(io.StringIO(run(table, f"{name}.model", *options, "--format", "csv", cwd=FOLDER).stdout))
        )
        saved = list(csv.reader(io.StringIO(expected)))
        # Later versions may add columns.
        places = [found[0].index(column) for column in saved[0]]
        assert [[line[place] for place in places] for line in found] == saved, command


@pytest.mark.parametrize("name", SAVED)
def test_the_report_knows_the_fitted_texts(name, tmp_path):
    run("report", f"{name}.model", "--texts", SAVED[name]["texts"], "-o", tmp_path / "r.html", cwd=FOLDER)
    assert report_parts((tmp_path / "r.html").read_text(encoding="utf-8"))["topic-0"]["passages"]["texts"]


def test_a_model_from_a_cluster_opens():
    changes = run("changes", FOLDER / "cluster.model").stdout
    assert "telegraph" in changes
    assert "internet" in changes
