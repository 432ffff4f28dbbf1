"""The estimators, with the inputs and tools that their users have."""

import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading

import chronosage
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from support import ROOT, run, story, table

FRAME = story()
TIMES = pd.to_datetime(FRAME.date)
IS_NEWS = FRAME.index % 3 == 0


def estimator(**parameters):
    return chronosage.ChronoSAGE(n_topics=2, period="year", **parameters)


@pytest.fixture(scope="module")
def fitted():
    return estimator().fit(FRAME.text, dates=FRAME.date, ids=FRAME.id)


def test_python_and_the_command_write_the_same_file(fitted, model, tmp_path):
    fitted.save(tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


@pytest.mark.parametrize("name", ["topics", "timeline", "trends", "changes", "documents", "evaluate"])
def test_tables_are_the_commands(name, model):
    pd.testing.assert_frame_equal(getattr(chronosage.load(model), name)(), table(name, model), check_dtype=False)


def test_a_file_from_the_crate_opens():
    loaded = chronosage.load(ROOT / "crates/chronosage/tests/fixtures/format-1/story.model")
    assert isinstance(loaded, chronosage.ChronoSAGE)
    assert set(loaded.changes().word) == {"telegraph", "internet"}


INPUTS = {
    "lists": (FRAME.text.tolist(), TIMES.dt.year.tolist()),
    "shuffled index": (FRAME.text.set_axis(FRAME.index[::-1]), TIMES),
    "arrow strings": (FRAME.text.astype("string[pyarrow]"), TIMES.dt.tz_localize("Pacific/Kiritimati")),
    "numpy": (FRAME.text.to_numpy(), TIMES.to_numpy().astype("M8[Y]")),
    "polars": (pl.Series(FRAME.text.tolist()), pl.Series(TIMES.dt.date.tolist())),
    "arrow": (pa.chunked_array([pa.array(["x", *FRAME.text[:9]])[1:], pa.array(FRAME.text[9:])]), pa.array(TIMES)),
    "generators": ((text for text in FRAME.text), (time.to_pydatetime() for time in TIMES)),
    "pandas frame": (FRAME, None),
    "polars frame": (pl.from_pandas(FRAME), None),
    "arrow table": (pa.Table.from_pandas(FRAME), None),
}


@pytest.mark.parametrize("name", INPUTS)
def test_every_kind_of_input_gives_the_same_model(name, fitted):
    texts, dates = INPUTS[name]
    assert np.array_equal(estimator().fit(texts, dates=dates).components_, fitted.components_)


def test_files_tokens_and_counts(fitted, clean):
    assert np.array_equal(estimator().fit(clean).components_, fitted.components_)
    counter = CountVectorizer(stop_words=["the"])
    counts, tokens = counter.fit_transform(FRAME.text), list(map(counter.build_analyzer(), FRAME.text))
    assert np.array_equal(estimator().fit(tokens, dates=TIMES).components_, fitted.components_)
    counted = estimator().fit(counts, dates=TIMES, vocabulary=counter.get_feature_names_out())
    assert counted.vocabulary_ == counter.get_feature_names_out().tolist()
    assert np.array_equal(
        counted.components_, fitted.components_[:, [fitted.vocabulary_.index(word) for word in counted.vocabulary_]]
    )
    assert np.array_equal(counted.transform(counts, dates=TIMES), fitted.transform(FRAME))


@pytest.mark.parametrize(
    "column", [list, pd.Series, pl.Series, pa.array, lambda cells: pd.Series(cells, dtype="string")]
)
def test_missing_values_never_shift_rows(column):
    model = chronosage.ChronoSAGE(1).fit(
        column(["war", None, "tax", "war"]), dates=pd.to_datetime(["2001", "2001", None, "2002"])
    )
    rows = model.documents()
    assert rows.topic.notna().tolist() == [True, False, True, True]
    assert rows.period.fillna("").tolist() == ["2001", "2001", "", "2002"]


def test_scikit_learns_tools():
    pipeline = make_pipeline(CountVectorizer(), chronosage.LDA(2, sweeps=50), LogisticRegression())
    assert clone(pipeline).fit(FRAME.text, IS_NEWS).score(FRAME.text, IS_NEWS) == 1
    search = GridSearchCV(estimator(), {"n_topics": [1, 2]}, cv=KFold(2, shuffle=True, random_state=0), n_jobs=2).fit(
        FRAME
    )
    assert search.best_params_ == {"n_topics": 2}
    assert cross_val_score(chronosage.NaiveBayes(), FRAME.text, IS_NEWS.astype(int), cv=2).tolist() == [1, 1]


def test_classes_keep_their_values():
    labels = pd.Series(np.where(IS_NEWS, 10, 2)).where(FRAME.index < 9)
    model = chronosage.NaiveBayes().fit(FRAME.text, labels)
    assert model.classes_.tolist() == [2, 10]
    assert model.predict(["cable wire", "wheat", None]).tolist() == [10, 2, 2]
    assert model.predict_proba(["cable wire", None]).sum(axis=1) == pytest.approx(1)


def size_of_a_fit():
    return estimator().fit(FRAME).n_topics_


@pytest.mark.filterwarnings("ignore:.*fork")
def test_pickling_and_forking(fitted):
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).transform(FRAME), fitted.transform(FRAME))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(size_of_a_fit).get(60) == 2


def test_errors_are_specific_and_have_the_commands_messages(fitted, clean, tmp_path):
    with pytest.raises(chronosage.SettingError) as caught:
        chronosage.LDA(0).fit(["war"])
    assert str(caught.value) in run("fit", clean, "-k", 0, "--dry-run", status=2).stderr
    for error, words, call in [
        (chronosage.InputError, "row 2", lambda: estimator().fit(["war", "tax"], dates=["2001", "soon"])),
        (chronosage.InputError, "2 texts but 1 dates", lambda: estimator().fit(["war", "tax"], dates=[2001])),
        (chronosage.SettingError, "period", lambda: chronosage.SAGE(period="fortnight").fit(["war"])),
        (chronosage.SettingError, "topics", lambda: chronosage.SAGE(-1).fit(["war"])),
        (chronosage.ModelFileError, "not a chronosage model", lambda: chronosage.load(clean)),
        (chronosage.UnavailableError, "no word", lambda: fitted.word("zebra")),
        (chronosage.NotFittedError, "call fit", lambda: estimator().topics()),
        (FileNotFoundError, "nothing.csv", lambda: estimator().fit(tmp_path / "nothing.csv")),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_ctrl_c_stops_a_fit_while_other_threads_run():
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can fire only if the fit has released the interpreter lock.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        estimator(sweeps=10**6).fit(FRAME)


def test_notebook_views_and_arrays(fitted):
    assert "srcdoc=" in fitted.report(texts=FRAME)._repr_html_()
    assert "internet" in fitted.plot("timeline", topic=1)._repr_svg_()
    arrays = fitted.to_pyldavis()
    assert arrays["doc_topic_dists"].shape == (300, 2)
    assert arrays["doc_lengths"].sum() == arrays["term_frequency"].sum() == fitted.info()["tokens"]


def test_import_loads_no_heavy_library():
    code = "import sys, chronosage; print({'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_tutorial_runs(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(
        "\n".join(
            re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
        ),
        {},
    )
    assert "<svg" in (tmp_path / "war.svg").read_text(encoding="utf-8")
