"""The estimators, with the inputs and tools that their users have."""

import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import warnings
from collections import Counter

import chronosage
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn.exceptions
from chronosage import _options, _parameters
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


@pytest.mark.parametrize("name", ["topics", "timeline", "trends", "changes", "eras", "story", "documents", "evaluate"])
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
    "arrow": (
        pa.chunked_array([pa.array(["x", *FRAME.text[:9]])[1:], pa.array(list(FRAME.text[9:]))]),
        pa.array(TIMES),
    ),
    "arrow days": (FRAME[["text"]].to_numpy(), TIMES.astype("timestamp[s][pyarrow]").astype("date32[pyarrow]")),
    "rows of one text": (FRAME[["text"]].to_numpy().tolist(), TIMES.dt.to_period("D")),
    "generators": ((text for text in FRAME.text), (time.to_pydatetime() for time in TIMES)),
    "dated index": (FRAME[["text"]].set_axis(TIMES.rename(None)), None),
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


def test_a_saved_model_knows_the_columns_of_its_matrix(model, tmp_path):
    counts = (counter := CountVectorizer()).fit_transform(FRAME.text)
    fitted = chronosage.LDA(2, sweeps=50).fit(counts, vocabulary=counter.vocabulary_)
    fitted.save(tmp_path / "m")
    assert np.array_equal(chronosage.load(tmp_path / "m").transform(counts), fitted.transform(counts))
    with pytest.raises(chronosage.InputError, match="vocabulary="):
        chronosage.load(model).transform(counts)
    expected = chronosage.load(model).transform(FRAME.text)
    assert np.array_equal(chronosage.load(model).transform(counts, vocabulary=counter.vocabulary_), expected)
    assert np.array_equal(chronosage.load(model, vocabulary=counter.vocabulary_).transform(counts), expected)


def test_counts_in_any_form_are_counts():
    from gensim.corpora import Dictionary

    tokens = [text.lower().split() for text in FRAME.text]
    dictionary, expected = Dictionary(tokens), chronosage.LDA(2, sweeps=20).fit(tokens).topics()
    bags = [dictionary.doc2bow(text) for text in tokens]
    dense = np.array([[dict(bag).get(word, 0) for word in range(len(dictionary))] for bag in bags])
    for counts in (bags, dense, dense.tolist(), list(map(Counter, tokens)), [[*text, None, np.nan] for text in tokens]):
        pd.testing.assert_frame_equal(
            chronosage.LDA(2, sweeps=20).fit(counts, vocabulary=dictionary).topics(), expected
        )
    for unclear in (
        bags,
        dense.tolist(),
        FRAME.to_numpy(),
        FRAME.to_dict("records"),
        pd.DataFrame(dense),
        [[("war", "NN")], [("tax", "NN"), ("a", "DT")]],
        [__file__],
    ):
        with pytest.raises(chronosage.InputError):
            chronosage.LDA(2).fit(unclear)


@pytest.mark.parametrize("classes", [[2, 10], ["10", "2"], [False, True], [0.5, 10.5], [-1, 1]])
def test_classes_are_as_fitted_after_loading(classes, tmp_path):
    labels = [classes[int(is_news)] for is_news in IS_NEWS]
    chronosage.NaiveBayes(sweeps=5).fit(FRAME.text, labels).save(tmp_path / "m")
    loaded = chronosage.load(tmp_path / "m")
    assert repr(loaded.classes_.tolist()) == repr(classes)
    assert loaded.predict(FRAME.text).tolist() == labels


def test_minus_one_is_unlabelled():
    labels = np.where(FRAME.index < 9, IS_NEWS, -1)
    with pytest.warns(chronosage.ReadingWarning, match="291 rows labelled -1"):
        model = chronosage.NaiveBayes().fit(FRAME.text, labels)
    assert (model.classes_.tolist(), model.info()["labelled_rows"], model.score(FRAME.text, labels)) == ([0, 1], 9, 1)


def test_labels_need_naive_bayes():
    with pytest.raises(chronosage.SettingError, match="only to --model naive-bayes"):
        estimator(label="id").fit(FRAME)


def test_scikit_learns_conventions():
    texts = FRAME.text.set_axis(FRAME.id)
    pipeline = clone(make_pipeline(chronosage.LDA(2, sweeps=20)).set_output(transform="pandas"))
    shares = pipeline.fit_transform(texts)
    assert (list(shares), shares.index[0]) == (["topic0", "topic1"], "d0")
    with sklearn.config_context(transform_output="polars"):
        assert chronosage.LDA(2, sweeps=20).fit_transform(texts).columns == ["topic0", "topic1"]
    seeds = [
        chronosage.LDA(2, sweeps=1, random_state=np.random.RandomState(seed)).fit(texts).info()["settings"]["seed"]
        for seed in (1, 1, 2)
    ]
    assert seeds[0] == seeds[1] != seeds[2]
    with pytest.raises(sklearn.exceptions.NotFittedError) as caught:
        chronosage.LDA().transform(texts)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), chronosage.NotFittedError)


def test_python_tells_what_the_command_does(tmp_path, capsys):
    frame = FRAME.rename(columns={"text": "story"}).assign(title="News")
    frame.loc[3, "story"] = "[deleted]"
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    expected = run("fit", path, "--dry-run").stdout.splitlines()[:-1]
    for source in (frame, path):
        with pytest.warns(chronosage.ReadingWarning, match='(?s)text "story".*1 with no usable word.*1 notice'):
            assert chronosage.ChronoSAGE(2).fit(source).summary_ == expected
    with warnings.catch_warnings(action="error"):
        chronosage.ChronoSAGE(2).fit(FRAME)
        chronosage.ChronoSAGE(2, verbose=True).fit(frame)
    assert "\n".join(expected) in capsys.readouterr().err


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


@pytest.mark.parametrize(
    ("page", "figure"), [("tutorial.md", "war.svg"), ("parties.md", "parties.svg"), ("keywords.md", "energy.svg")]
)
def test_the_tutorials_run(tmp_path, monkeypatch, page, figure):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(
        "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)),
        {},
    )
    assert "<svg" in (tmp_path / figure).read_text(encoding="utf-8")


def test_the_parameters_are_the_cores_options_with_its_defaults():
    given = chronosage.SAGE().get_params()
    defaults = {name: value for group in _options.DEFAULTS.values() for name, value in group.items()}
    names = _options.parameter_names(*_options.DEFAULTS)
    assert given.keys() - names.values() == {"stop_words", "metadata", "n_jobs", "max_memory", "checkpoint", "verbose"}
    assert all(given[own] in (None, defaults[name]) for name, own in names.items())
    assert all(re.search(rf"\b{name}\b", _parameters.Parameters.__doc__) for name in given)
