"""`--runs`: several starts in one model, and which topics they agree on."""

import json
from itertools import combinations

import chronosage
import numpy as np
import pandas as pd
import pytest
from support import FARM, NEWS, ROOT, SPACE, planted, run, save, table

FRAME = planted()


@pytest.fixture(scope="module")
def speeches(tmp_path_factory):
    """Runs on real text disagree on some of many topics."""
    path = tmp_path_factory.mktemp("runs") / "model"
    options = ["--since", 1960, "--period", "5y", "-k", 80, "--sweeps", 60, "--iterations", 4, "--runs", 4]
    run("fit", ROOT / "examples/sotu.jsonl.gz", *options, "-o", path)
    return path


@pytest.mark.parametrize("model", [chronosage.ChronoSAGE, chronosage.LDA])
def test_topics_that_are_really_there_are_found_by_every_run(model):
    fitted = model(3, runs=3).fit(FRAME)
    assert fitted.evaluate(per_topic=True).stability.tolist() == [1] * 3
    words = fitted.topics(top=5, rank="probability").groupby("topic").word.agg(set)
    assert [sum(own <= {*subject, "internet"} for own in words) for subject in (FARM, NEWS, SPACE)] == [1] * 3


def test_most_topics_of_real_text_recur_under_another_seed():
    frame = pd.read_json(ROOT / "examples/sotu.jsonl.gz", lines=True).query("year >= 1960")
    fits = [chronosage.SAGE(12, random_state=seed, verbose=False).fit(frame.text).components_ for seed in range(1, 5)]
    directions = [topics / np.linalg.norm(topics, axis=1, keepdims=True) for topics in fits]
    assert np.mean([(left @ right.T).max(axis=1) >= 0.8 for left, right in combinations(directions, 2)]) >= 0.8


def test_one_run_has_no_stability():
    assert chronosage.LDA(3).fit(FRAME).evaluate(per_topic=True).stability.isna().all()


def test_the_story_leaves_out_an_unstable_topic_unless_it_is_asked_for(speeches):
    topics = table("evaluate", speeches, "--per-topic")
    unstable = topics[topics.stability < 0.5]
    assert set(topics.stability) <= {0, 0.25, 0.5, 0.75, 1}
    assert unstable.flag.notna().all()
    assert any(len(table("story", speeches, "--topic", topic)) for topic in unstable.topic)
    told = set(table("story", speeches, "--top", 200).topic.dropna())
    assert told
    assert told.isdisjoint(unstable.topic)


def test_the_bytes_depend_on_the_seed_and_not_on_the_machine(tmp_path):
    def fit(*options):
        run("fit", save(tmp_path, "texts.csv", FRAME), "-k", 4, "--runs", 3, "-o", tmp_path / "model", *options)
        return (tmp_path / "model").read_bytes()

    assert fit("--threads", 1, "--instructions", "portable") == fit("--threads", 5) != fit("--seed", 2)
    assert json.loads(run("info", tmp_path / "model", "--format", "json").stdout)["settings"]["runs"] == 3


def test_a_topic_that_an_update_adds_has_no_stability():
    model = chronosage.ChronoSAGE(2, runs=2).fit(FRAME[FRAME.date < "2002"]).update(FRAME)
    assert model.evaluate(per_topic=True).stability.isna().tolist() == [False, False, True]


@pytest.mark.parametrize("options", [{"runs": 0}, {"runs": 51}, {"paper": True}, {"keywords": {"Farm": ["wheat"]}}])
def test_what_cannot_be_pooled_is_refused(options):
    with pytest.raises(chronosage.SettingError, match="--runs"):
        chronosage.ChronoSAGE(3, **{"runs": 2} | options).fit(FRAME)
