"""Real text whose dates mean nothing has no changes."""

import chronosage
import pandas as pd
import pytest
from support import ROOT

#: Every third paragraph keeps the run short.
SPEECHES = pd.read_json(ROOT / "examples/sotu.jsonl.gz", lines=True, dtype=False)[::3]


def changes(frame, seed=1):
    return chronosage.ChronoSAGE(10, period="decade", random_state=seed, verbose=False).fit(frame).changes()


def test_the_true_dates_show_changes():
    assert len(changes(SPEECHES)) > 500


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_shuffled_dates_show_none(seed):
    dates = SPEECHES.date.sample(frac=1, random_state=seed).to_numpy()
    assert changes(SPEECHES.assign(date=dates), seed).empty
