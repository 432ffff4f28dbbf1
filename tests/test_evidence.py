"""What is listed is real, on real text with a known history grafted on it."""

import random
import subprocess
import sys

import chronosage
import graft
import numpy as np
import pandas as pd
import pytest
from support import CASES, ROOT, run, save, table
from walk import report_parts

#: Every third paragraph keeps the runs short.
SPEECHES = pd.read_json(ROOT / "examples/sotu.jsonl.gz", lines=True, dtype=False)[::3]


def fit(frame, topics=10, **options):
    return chronosage.ChronoSAGE(topics, **{"period": "year", "verbose": False} | options).fit(frame)


def findings(model):
    changes = model.changes()
    return changes[changes.explained_by.isna()]


def assert_nothing_is_found(model):
    trends = model.trends().dropna()
    usual = trends.groupby("topic").share.transform("mean")
    assert len(findings(model)) <= 2
    assert model.eras().evidence.count() <= 1
    assert model.story().kind.tolist() == ["nothing"]
    assert model.periods().words.fillna("").str.split().str.len().sum() <= 5
    assert 0.02 <= ((usual < trends.low) | (usual > trends.high)).mean() <= 0.09


@pytest.fixture(scope="module")
def subjects():
    """Distinct paragraphs, each model-labelled with its largest of eight LDA topics. The labels are kept, since every
    graft's draws follow from them."""
    rows = SPEECHES[SPEECHES.text.str.len() > 200].drop_duplicates("text")
    labels = (ROOT / "tests/subjects.txt").read_text().replace("\n", "")
    return list(zip(rows.text, labels, strict=True))


def grafted(subjects, scenario):
    draw = random.Random(1)
    rows = [
        {"date": draw.randint(graft.FIRST, graft.LAST), "text": text, "subject": subject} for text, subject in subjects
    ]
    truth = scenario(rows, draw)
    return pd.DataFrame(rows), truth


def test_the_true_dates_show_changes():
    assert len(findings(fit(SPEECHES, period="decade"))) > 200


@pytest.mark.parametrize("scenario", [graft.calm, graft.copies, graft.parts])
def test_random_dates_show_nothing(subjects, scenario):
    assert_nothing_is_found(fit(grafted(subjects, scenario)[0].drop(columns="subject")))


@pytest.mark.parametrize("is_sorted", [False, True])
def test_parts_are_found_from_their_order_and_without_that_they_mislead(subjects, is_sorted):
    # In the order of the speeches, a year's blocks would differ by era, and every interval would be too wide.
    mixed = random.Random(1).sample(subjects, len(subjects))
    rows = grafted(mixed, graft.parts)[0][["date", "text"]]
    rows = rows.sort_values("date", kind="stable") if is_sorted else rows
    model = fit(rows, 20)
    assert model.info()["grouped_by"] == "order"
    assert_nothing_is_found(model)
    assert (
        model.trends().eval("high - low").mean() > 1.2 * fit(rows, 20, group="none").trends().eval("high - low").mean()
    )


def shuffled_speeches(*columns):
    dates = SPEECHES.groupby("speech").date.first()
    dealt = dict(zip(dates.index, dates.sample(frac=1, random_state=1), strict=True))
    return SPEECHES[["text", *columns]].assign(date=SPEECHES.speech.map(dealt))


@pytest.mark.parametrize("period", ["decade", "year"])
@pytest.mark.parametrize(("columns", "told"), [(["speech"], 'the same "speech"'), ([], "the same date")])
def test_speeches_are_found_from_a_column_or_from_their_dates(period, columns, told):
    model = fit(shuffled_speeches(*columns), period=period)
    assert any(line.startswith("Groups:") and told in line for line in model.summary_)
    assert_nothing_is_found(model)


def test_time_does_not_help_with_shuffled_speeches_and_does_with_true_ones():
    def helps(frame, **options):
        return chronosage.compare(frame, n_topics=8, runs=1, period="decade", verbose=False, **options).time_helps

    assert helps(shuffled_speeches()) is False
    assert helps(SPEECHES) is True
    assert helps(SPEECHES.assign(era=SPEECHES.year // 20), group="era") is None


def test_one_speech_a_year_gives_useful_intervals():
    trends = fit(SPEECHES, 20, group="speech").trends().dropna()
    assert (trends.high - trends.low).mean() < 0.2


def test_two_groups_hide_no_change(tmp_path):
    told = run("fit", CASES / "two-groups.csv", "--group", "party", "-o", tmp_path / "m").stderr
    assert "few and last" in told
    planted = [f"planted{letter}" for letter in "abcde"]
    # Twenty topics divide the five subjects, and a word may be listed in each part of its own.
    assert sorted(set(table("changes", tmp_path / "m").word)) == planted
    run("fit", CASES / "two-groups.csv", "--group", "party", "-k", 5, "-o", tmp_path / "m")
    assert sorted(table("changes", tmp_path / "m").word) == planted


def test_a_file_given_twice_gives_the_same_topics_and_keeps_every_row(subjects, tmp_path):
    path = save(tmp_path, "a.csv", grafted(subjects[:1500], graft.calm)[0][["date", "text"]])
    once, twice = fit([path], 5), fit([path, path], 5)
    assert twice.info()["copies"] == 1500 + once.info()["copies"]
    assert twice.info()["tokens"] == 2 * once.info()["tokens"]
    pd.testing.assert_frame_equal(twice.topics(), once.topics())
    pd.testing.assert_frame_equal(twice.trends(), once.trends(), atol=1e-3)
    rows = twice.documents(top=1)
    assert rows.topic[1500:].tolist() == rows.topic[:1500].tolist()
    assert "copies" in twice.summary_[1]
    assert report_parts(twice.report(texts=[path, path]).html)["topic-0"]["passages"]["texts"]


def test_rows_of_counts_are_copies_only_if_they_are_equal():
    chances = 1 / np.arange(1, 51)
    counts = np.random.default_rng(1).multinomial(500, chances / chances.sum(), size=200)
    model = chronosage.LDA(2, sweeps=2, verbose=False)
    model.fit(np.vstack([counts, counts[:3]]), vocabulary=[f"w{number}x" for number in range(50)])
    assert model.info()["copies"] == 3


def test_a_flood_of_one_row_counts_in_the_shares_and_makes_no_topic(subjects):
    rows = grafted(subjects[:1500], graft.calm)[0][["date", "text"]]
    flood = pd.concat([rows, rows.loc[[7] * 5000]])
    calm, flooded = fit(rows, 5), fit(flood, 5)
    pd.testing.assert_frame_equal(flooded.topics(), calm.topics())
    main = calm.documents(top=1).iloc[7]
    share = flooded.trends().set_index(["topic", "period"]).share[main.topic, main.period]
    assert share == pytest.approx(main.share, abs=0.02)
    assert not fit(flood, 5, keep_copies=True).topics().equals(calm.topics())


def test_a_topic_has_no_timeline_before_its_subject_arrives(subjects):
    rows, _ = grafted(subjects, graft.calm)
    late = rows.subject == "3"
    rows.loc[late, "date"] = rows.date[late] % 10 + graft.MIDDLE
    # The subjects of a small model overlap, so this one gets words of its own.
    common = [word for word, _ in graft.vocabulary(rows[late].to_dict("records")).most_common(300)]
    own = graft.invent(common, random.Random(3))
    rows.loc[late, "text"] = rows.text[late].str.replace(
        graft.WORD, lambda found: own.get(found[0], found[0]), regex=True
    )
    model = fit(rows[["date", "text"]], 8)
    trends = model.trends().assign(is_late=lambda trends: trends.period.astype(int) >= graft.MIDDLE)
    halves = trends.groupby(["topic", "is_late"]).share.mean().unstack()
    born = (halves[True] / halves[False]).idxmax()
    assert (model.timeline(topic=born).period.astype(int) >= graft.MIDDLE).all()
    assert len(findings(model).query("topic == @born")) <= 2


def test_swapped_words_are_found_whatever_other_columns_there_are(subjects):
    rows, _ = grafted(subjects, graft.calm)
    swaps = graft.invent(["treaty", "tax", "navy", "mexico", "banks", "health", "soviet", "indians"], random.Random(3))
    for year, (old, new) in enumerate(swaps.items(), 2007):
        rows.loc[rows.date >= year, "text"] = rows.text.str.replace(rf"(?i)\b{old}\b", new, regex=True)
    words = {*swaps, *swaps.values()}
    model = fit(rows.assign(era=rows.date // 3, side=rows.index % 2))
    assert model.changes().explained_by.isna().all()
    assert model.changes().word.isin(words).mean() >= 0.95
    assert len(words & set(model.changes().word)) > len(words) / 2


@pytest.mark.parametrize(("form", "column"), [("frame", "outlet"), ("table", "outlet"), ("folders", "folder1")])
def test_a_shift_in_the_mix_of_outlets_is_explained(subjects, form, column, tmp_path):
    rows = grafted(subjects, graft.outlets)[0].drop(columns="subject")
    for outlet, own in rows.groupby("outlet"):
        save(tmp_path, f"all/{outlet}/texts.csv", own.drop(columns="outlet"))
    model = fit({"frame": rows, "table": save(tmp_path, "a.csv", rows), "folders": tmp_path / "all"}[form])
    assert (model.changes().explained_by == column).sum() >= 20
    assert model.info()["changes"] == len(findings(model)) <= 5
    explained = model.changes().dropna()
    assert model.timeline().merge(explained, on=["topic", "word"]).empty
    assert model.periods().words.fillna("").str.split().str.len().sum() <= 5


def test_text_files_take_their_folders_as_groups(tmp_path):
    for number, row in enumerate(SPEECHES[:300].itertuples()):
        save(tmp_path, f"all/{row.speech}/{row.date} {number}.txt", row.text)
    assert fit(tmp_path / "all", 2, group="folder1").info()["groups"] == SPEECHES[:300].speech.nunique()


def test_a_respelling_is_explained_and_a_new_word_is_not(subjects, tmp_path):
    rows = grafted(subjects, graft.calm)[0][["date", "text"]]
    early = rows.date < graft.MIDDLE
    for new, old in [("program", "programme"), ("defense", "defence"), ("navy", "fleetage")]:
        rows.loc[early, "text"] = rows.text[early].str.replace(rf"(?i)\b{new}\b", old, regex=True)
    fit(rows).save(tmp_path / "m")
    causes = table("changes", tmp_path / "m").fillna("").groupby("word").explained_by.agg(set).to_dict()
    assert causes == {word: {"spelling"} for word in ("program", "programme", "defense", "defence")} | {
        "navy": {""},
        "fleetage": {""},
    }
    shown = run("changes", tmp_path / "m")
    assert "programme" not in shown.stdout
    assert "Left out" in shown.stderr


def test_the_published_fit_lists_few_false_changes(tmp_path):
    planted = [sys.executable, ROOT / "benches/planted.py"]
    subprocess.run([*planted, "make", tmp_path, "--documents", "10000"], check=True)
    words = {change["word"] for change in pd.read_json(tmp_path / "truth.json", typ="series")["changes"]}
    found = fit(tmp_path / "corpus.jsonl", 20, paper=True, sweeps=100, iterations=10).changes()
    assert len(found) > 40
    assert found.word.isin(words).mean() >= 0.95


def test_with_few_labels_the_intervals_hold_the_shares_of_all(subjects):
    rows, _ = grafted(subjects, graft.calm)
    draw = random.Random(2)
    # Each subject has years of its own, which a classifier that makes mistakes would flatten.
    rows["date"] = [2001 + (int(subject) + draw.choice([0, 0, 0, *range(8)])) % 8 for subject in rows.subject]

    def trends(labels):
        model = chronosage.NaiveBayes(period="year", verbose=False).fit(rows[["date", "text"]], labels)
        return model.trends().set_index(["label", "period"]).sort_index()

    truth, found = trends(rows.subject).share, trends(rows.subject.where(rows.index % 25 == 0))
    assert truth.between(found.low, found.high).mean() >= 0.9
    assert (found.high - found.low).mean() < 0.25
