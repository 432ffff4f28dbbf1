"""Eras, onsets, events, the story and quotes, on a planted history and on the bundled speeches."""

import re

import chronosage
import history
import pandas as pd
import pytest
from support import ROOT, SPACE, planted, run, save, table

ROWS = planted()


@pytest.fixture(scope="module", params=[chronosage.ChronoSAGE, chronosage.LDA, chronosage.NaiveBayes])
def fitted(request):
    return request.param(3, period="year", sweeps=60, verbose=False).fit(ROWS)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    texts = save(tmp_path_factory.mktemp("history"), "texts.csv", ROWS)
    printed = run("fit", texts, "-k", 3, "--period", "year", "--sweeps", 60, "-o", texts.with_suffix(".model")).stdout
    return texts, texts.with_suffix(".model"), printed


def topic_of(model, word):
    return model.word(word).topic[0]


def test_eras_end_where_the_history_turns(fitted):
    def eras(word):
        return [(era.first, era.last, era.words.split()[0]) for era in fitted.eras(topic_of(fitted, word)).itertuples()]

    assert eras("wire") == [("1990", "1996", "telegraph"), ("1997", "2009", "internet")]
    assert [era[:2] for era in eras("rocket")] == [("2002", "2009")]
    assert [era[:2] for era in eras("wheat")] == [("1990", "2004"), ("2005", "2006"), ("2007", "2009")]


def test_changes_have_onsets_events_and_partners(fitted):
    changes = fitted.changes().set_index("word")
    assert changes.onset.to_dict() == {"telegraph": "1997", "internet": "1997", "potato": "2005", "blight": "2005"}
    assert changes.event["potato"] == changes.event["blight"]
    assert changes.event.nunique() == 3
    assert changes.replaces.dropna().to_dict() == {"internet": "telegraph"}
    assert changes.replaced_by.dropna().to_dict() == {"telegraph": "internet"}
    assert set(fitted.changes(since=1998).word) == {"potato", "blight"}
    assert set(fitted.changes(until="2004-12-31").word) == {"telegraph", "internet"}


def assert_changes_are_as_their_curves(model, changes):
    for change in changes.itertuples():
        rates = model.word(change.word, topic=change.topic).set_index("period").rate
        assert rates[change.peak] == rates.max()
        assert change.size == pytest.approx(rates.max() / rates.min(), rel=1e-4)


def test_peak_and_size_are_those_of_the_curve(fitted):
    assert_changes_are_as_their_curves(fitted, fitted.changes())


def test_the_story_tells_each_thing_once(fitted):
    story = fitted.story().set_index("period")
    assert sorted(story.index) == ["1997", "2002", "2005"]
    assert story.kind["2002"] == "arose"
    assert story.topic["2002"] == topic_of(fitted, "rocket")
    assert set(story.words["1997"].split()) == {"telegraph", "internet"}
    assert set(story.words["2005"].split()) == {"potato", "blight"}
    assert fitted.story(since=2003).period.tolist() == ["2005"]
    assert fitted.story(topic_of(fitted, "wire")).period.tolist() == ["1997"]
    assert fitted.story(until=1995).kind.tolist() == ["nothing"]


def test_a_word_is_counted_in_the_whole_text_as_written():
    rows = pd.concat([ROWS, ROWS.assign(text=ROWS.text + " ".join(["", *SPACE]))[:3], ROWS[ROWS.date == "2005"]])
    rows["text"] += [f" tag{row % 1200}x" for row in [*range(2403), *range(1800, 1920)]]
    model = chronosage.LDA(3, period="year", sweeps=5, min_docs=1, verbose=False).fit(rows)
    assert model.info()["copies"] >= 120
    for word in ("blight", "rocket"):
        counted = rows.text.str.count(word).groupby(rows.date).sum()
        assert model.word(word, top=1).overall_count.tolist() == counted.tolist()


def test_a_joined_phrase_is_found_as_it_is_typed():
    model = chronosage.LDA(3, period="year", sweeps=5, phrases=True, verbose=False).fit(ROWS)
    found = model.word("Potato Blight", top=1)
    assert found.word[0] == "potato_blight"
    assert found.overall_count.sum() == ROWS.text.str.count("potato blight").sum()


def test_the_command_gives_the_same_and_fit_ends_with_the_story(files):
    _, model, printed = files
    story = table("story", model)
    assert story.text.tolist() == chronosage.load(model).story().text.tolist()
    assert printed.strip().endswith(story.text[:4].iloc[-1])
    assert "replaces telegraph" in run("changes", model, "--until", 2000).stdout
    for option, told in [("soon", "no period or date"), ("2030", "no period lies in that time")]:
        assert told in run("story", model, "--since", option, status=2).stderr


def test_quotes_are_of_their_topic_period_and_word(files):
    texts, model, _ = files
    quotes = table("quotes", model, "--texts", texts, "--word", "Blight", "--period", 2006, "--top", 5)
    assert quotes.columns.tolist() == ["topic", "period", "row", "id", "share", "text"]
    assert len(quotes) == 5
    assert quotes.text.str.contains("blight").all()
    assert quotes[["id", "period", "text"]].values.tolist() == ROWS.loc[quotes.row - 1].values.tolist()
    shares = table("documents", model).set_index(["row", "topic"]).share
    assert quotes.share.tolist() == pytest.approx(shares[list(zip(quotes.row, quotes.topic, strict=True))], abs=0.01)
    assert table("quotes", model, "--texts", texts).topic.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert "No passage" in run("quotes", model, "--texts", texts, "--word", "blight", "--period", 1990).stderr


@pytest.fixture(scope="module")
def speeches(tmp_path_factory):
    rows = pd.read_json(ROOT / "examples/sotu.jsonl.gz", lines=True, dtype=False)[::3]
    # The most typical paragraph on any subject would be a flood of reposts.
    repost = rows[rows.text.str.contains("gold and silver") & rows.text.str.len().between(200, 330)][:1]
    rows = pd.concat([rows, *(repost.assign(text=f"RT @user{user}: " + repost.text) for user in range(60))])
    rows.to_json(path := tmp_path_factory.mktemp("speeches") / "rows.jsonl", orient="records", lines=True)
    return rows, path, chronosage.ChronoSAGE(10, verbose=False).fit(path)


def test_a_real_story_is_borne_out_by_the_raw_text(speeches):
    _, path, model = speeches
    story, raw = model.story(), history.RawCounts(path)
    assert len(story) == 12
    assert story.kind.nunique() >= 3
    assert story.period.nunique() >= 6
    for line in story.to_dict("records"):
        checked = history.check(line, raw)
        assert checked["is_true"], line
        assert checked["error"] < 0.1, line
    assert model.eras().groupby("topic").size().max() <= 6
    assert_changes_are_as_their_curves(model, model.changes(top=50))


def test_real_quotes_are_excerpts_of_their_rows_and_hold_no_copy(speeches):
    rows, path, model = speeches
    quotes = model.quotes(path, word="silver", top=40)
    assert quotes[quotes.row > len(rows) - 60].groupby("topic").size().le(1).all()
    assert len(quotes) >= 30
    for quote in quotes.itertuples():
        assert re.search("silver", quote.text, re.IGNORECASE)
        assert quote.text.strip("… ") in " ".join(rows.text.iloc[quote.row - 1].split())


def test_hundreds_of_periods_show_the_same_history_after_an_update_and_from_a_file(tmp_path):
    rows = ROWS.assign(date=[f"{year}-{1 + row % 120 // 10:02}-15" for row, year in enumerate(ROWS.date)])
    model = chronosage.ChronoSAGE(3, period="month", verbose=False).fit(rows[rows.date < "2009"])
    model.update(rows).save(tmp_path / "months.model")
    loaded = chronosage.load(tmp_path / "months.model")
    assert len(loaded.periods_) == 240

    onsets = loaded.changes().set_index("word").onset.map(pd.Timestamp)
    planted_onsets = {"telegraph": "1997", "internet": "1997", "potato": "2005", "blight": "2005"}
    assert set(onsets.index) == set(planted_onsets)
    assert all(abs(onsets[word] - pd.Timestamp(year)).days < 95 for word, year in planted_onsets.items())

    rates = loaded.word("internet").set_index("period").rate
    assert rates[:"1996-06"].max() < 0.01
    assert rates["1997-06":].to_numpy() == pytest.approx(1 / 13, rel=0.25)
