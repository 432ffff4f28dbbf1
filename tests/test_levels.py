"""Who says what: `--by`, and the tables that compare levels."""

import json
import random
import re

import chronosage
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.multitest import multipletests
from support import FARM, NEWS, SPACE, outlets, refusal, run, save, table

FRAME = outlets()
OPTIONS = {"n_topics": 3, "period": "year"}


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    return save(tmp_path_factory.mktemp("levels"), "outlets.csv", FRAME)


@pytest.fixture(scope="module")
def path(texts):
    run("fit", texts, "-k", 3, "--period", "year", "--by", "Outlet", "-o", path := texts.with_suffix(".model"))
    return path


@pytest.fixture(scope="module")
def fitted(path):
    return chronosage.load(path)


@pytest.fixture(scope="module")
def plain():
    return chronosage.ChronoSAGE(**OPTIONS).fit(FRAME)


def topic_of(model, word):
    return model.word(word).topic[0]


def test_differences_are_the_planted_ones_each_where_it_was_planted(path, fitted):
    found = table("differences", path, "--level", "post")
    assert list(found) == ["topic", "word", "level", "evidence", "size", "count", "fdr", "expected"]
    rows = found.set_index("word")
    assert set(rows.index) == {"corn", "maize", "folks", "power"}
    assert rows["size"]["maize"] > 50 > 0.02 > rows["size"]["corn"]
    assert rows["count"]["maize"] == pytest.approx(FRAME.text.str.count("maize").sum(), rel=0.01)
    assert rows.topic["maize"] == topic_of(fitted, "wheat")
    assert rows.topic["power"] == topic_of(fitted, "cable")
    assert pd.isna(rows.topic["folks"])
    assert 3 < rows["size"]["folks"] < 5.5


def test_a_shifting_mix_is_no_change_and_a_change_is_no_difference(fitted):
    assert set(fitted.changes().word) == {"telegraph", "internet"}
    rates = fitted.word("maize").rate
    assert rates.max() < 1.3 * rates.min()


@pytest.mark.parametrize("model", [chronosage.SAGE, chronosage.LDA])
def test_levels_need_no_dates(model):
    fitted = model(3, by="outlet").fit(FRAME[["text", "outlet"]])
    assert {"corn", "maize", "folks"} <= set(fitted.differences().word)
    assert (fitted.distance(overall=True).low > 0).tolist() == [True]
    assert fitted.trends(by="outlet").groupby("level").share.sum().tolist() == pytest.approx([1, 1], abs=1e-4)
    assert fitted.word("maize", level="Times")["count"].sum() == 0
    assert "Compare" in fitted.report().html


def test_the_habits_of_a_few_writers_are_not_their_outlets():
    draw = random.Random(1)
    frame = outlets(differ=False).assign(writer=lambda rows: rows.outlet + (rows.index % 8).astype(str))
    frame["text"] += [f" {writer.lower()}ism" * draw.randint(0, 2) for writer in frame.writer]
    options = {"by": "outlet", "tokenized": True} | OPTIONS
    assert len(chronosage.ChronoSAGE(group="none", **options).fit(frame).differences()) >= 16
    assert chronosage.ChronoSAGE(group="writer", **options).fit(frame).differences().empty


def test_distance_is_zero_until_the_levels_drift_apart():
    frame = outlets(differ=False)
    late = (frame.outlet == "Post") & (frame.date >= "2005")
    frame.loc[late, "text"] = frame.text[late].str.replace("corn", "maize").str.replace("soil", "earth")
    model = chronosage.ChronoSAGE(by="outlet", **OPTIONS).fit(frame)
    found = model.distance()
    apart = (found.topic == topic_of(model, "wheat")) & (found.period >= "2005")
    assert (found.low[apart] > 0).all()
    assert (found.low[~apart] <= 0).mean() >= 0.9
    assert abs(found.distance[~apart].mean()) < 0.005
    # A quarter of the topic's words are no longer shared.
    assert 0.15 < found.distance[apart].mean() < 0.4


def test_trends_by_level_from_the_model_and_from_the_texts(path, texts, fitted, plain):
    kept = table("trends", path, "--by", "outlet")
    read = table("trends", path, "--by", "OUTLET", "--texts", texts)
    assert list(kept) == ["topic", "period", "share", "low", "high", "level"]
    pd.testing.assert_frame_equal(kept, read, atol=0.002)

    space = FRAME.assign(is_space=FRAME.text.str.contains("|".join(SPACE))).groupby(["outlet", "date"]).is_space.mean()
    found = plain.trends(topic_of(plain, "rocket"), by="outlet", texts=FRAME).set_index(["level", "period"]).share
    assert np.allclose(found.sort_index(), space, atol=0.03)
    own = fitted.trends(level="Post")
    assert np.allclose(own.share, kept.share[kept.level == "Post"], atol=1e-4)


def test_at_a_fixed_mix_a_share_that_only_the_mix_moves_stands_still(fitted):
    topic = topic_of(fitted, "rocket")
    moving, fixed = fitted.trends(topic), fitted.trends(topic, fixed_mix=True)
    assert moving.share[7:].mean() > moving.share[:3].mean() + 0.15
    assert abs(fixed.share[7:].mean() - fixed.share[:3].mean()) < 0.05
    assert ((fixed.low < fixed.share.mean()) & (fixed.share.mean() < fixed.high)).sum() >= 9

    # Where one outlet is missing, the other stands in for it.
    lacking = FRAME[(FRAME.outlet == "Post") | (FRAME.date != "2004")]
    fixed = fitted.trends(topic, by="outlet", fixed_mix=True, texts=lacking)
    assert abs(fixed.share[4] - fixed.share.mean()) < 0.06


def test_effects_agree_with_statsmodels():
    draw = random.Random(2)
    frame = FRAME.assign(issue=FRAME.date + FRAME.outlet + (FRAME.index % 16).astype(str))
    frame["pages"] = frame.issue.map({issue: round(draw.uniform(4, 40), 1) for issue in frame.issue.unique()})
    frame["desk"] = [draw.choice(["city", "abroad", "home", None]) for _ in frame.index]
    model = chronosage.ChronoSAGE(group="issue", **OPTIONS).fit(frame)
    with pytest.warns(chronosage.ReadingWarning, match=f"empty cell: {frame.desk.isna().sum()}"):
        found = model.effects(["outlet", "pages", "desk"], frame)
    assert list(found.term[:4]) == ["outlet=Times", "pages", "desk=city", "desk=home"]

    shares = model.documents(top=3).pivot_table("share", "row", "topic", fill_value=0).reset_index(drop=True)
    for topic, own in found.groupby("topic"):
        rows = frame.assign(share=shares[topic]).dropna()
        fit = smf.ols("share ~ outlet + pages + desk + C(date)", rows)
        fit = fit.fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(rows.issue)[0]}, use_t=True)
        names = [re.sub(r"=(.*)", r"[T.\1]", term) for term in own.term]
        assert np.allclose(own.estimate, fit.params[names], atol=1e-6)
        assert np.allclose(own.error, fit.bse[names], rtol=1e-4)
        assert np.allclose(own.high - own.low, np.ptp(fit.conf_int().loc[names], axis=1), rtol=0.03)
        found.loc[own.index, "p"] = fit.pvalues[names].to_numpy()
    for _, own in found.groupby("term"):
        assert np.allclose(own.fdr, multipletests(own.p, method="fdr_bh")[1], atol=0.02)


def test_an_interval_between_levels_stays_within_what_a_share_can_differ_by():
    frame = FRAME.assign(issue=FRAME.index % 4, desk=np.where(FRAME.index % 4 < 2, "city", "home"))
    frame["text"] = [" ".join(random.Random(row).choices(FARM if row % 4 else NEWS, k=12)) for row in frame.index]
    found = chronosage.ChronoSAGE(2, group="issue", period="year").fit(frame).effects("desk", frame)
    assert (set(found.low), set(found.high)) == ({-1}, {1})


def test_effects_are_the_same_from_any_model_and_any_form_of_the_columns(path, texts, fitted):
    kept = table("effects", path, "--on", "outlet")
    assert list(kept) == ["topic", "term", "estimate", "low", "high", "fdr", "error", "reference"]
    pd.testing.assert_frame_equal(kept, table("effects", path, "--on", "outlet", "--texts", texts))
    listed = fitted.effects({"outlet": FRAME.outlet}, FRAME.text.tolist(), dates=FRAME.date)
    assert np.allclose(listed.estimate, kept.estimate)

    lean = chronosage.ChronoSAGE(by="outlet", no_documents=True, **OPTIONS).fit(FRAME)
    assert np.allclose(lean.effects("outlet", FRAME).high, kept.high, atol=1e-3)
    with pytest.raises(chronosage.SettingError, match="--texts"):
        lean.effects("outlet")


def test_a_term_that_time_or_one_source_accounts_for_gets_no_interval(plain):
    frame = FRAME.assign(era=np.where(FRAME.date < "2005", "early", "late"), wire=FRAME.index // 40)
    frame["owner"] = np.where(frame.wire == 7, "Smith", "Jones")
    with pytest.warns(chronosage.ReadingWarning) as notes:
        found = plain.effects(["era", "owner", "outlet"], frame, groups=frame.wire, topic=0).set_index("term")
    assert found.estimate.isna().tolist() == [True, False, False]
    assert found.low.isna().tolist() == [True, True, False]
    assert ['"era=late"' in str(notes[0].message), '"owner=Smith"' in str(notes[1].message)] == [True, True]


def test_a_model_holds_no_column_that_was_not_named(path, plain, tmp_path):
    plain.save(tmp_path / "plain.model")
    assert plain.levels_ == []
    assert "Post" not in json.dumps(plain.info())
    assert "--texts" in run("effects", tmp_path / "plain.model", "--on", "outlet", status=2).stderr
    assert "--by" in run("differences", tmp_path / "plain.model", status=1).stderr
    assert '"Times"' in run("story", path, "--level", "Sun", status=2).stderr


def test_every_table_and_figure_takes_a_level(path, texts, tmp_path):
    quoted = table("quotes", path, "--texts", texts, "--level", "Post")
    assert set(FRAME.outlet[quoted.row - 1]) == {"Post"}
    assert table("word", path, "corn", "--level", "Post").overall_count.sum() == 0
    assert "internet" in run("story", path, "--level", "Times").stdout
    assert set(table("timeline", path, "--level", "Times").word) == {"telegraph", "internet"}
    assert "maize" in set(table("topics", path, "--level", "Post").word)
    assert "Post: " in run("plot", path, "--word", "maize", "--level", "Post").stdout
    assert ">Times<" in run("plot", path, "levels").stdout
    assert "Distance" in run("plot", path, "distance", "--topic", 1).stdout
    run("report", path, "--level", "Post", "--texts", texts, "-o", tmp_path / "post.html")
    assert "<title>Topics over time: Post<" in (tmp_path / "post.html").read_text()


def test_new_text_with_a_missing_or_unseen_level_is_counted(path, fitted, tmp_path):
    new = FRAME[:6].assign(outlet=["Post", "times", "Sun", "Sun", "", "NA"])
    note = '2 rows have no "Outlet", and 2 rows have a "Outlet" that the model has not seen, such as "Sun"'
    assert note in run("infer", path, save(tmp_path, "new.csv", new)).stderr
    assert "6 rows have no" in run("infer", path, save(tmp_path, "bare.csv", new.drop(columns="outlet"))).stderr
    with pytest.warns(chronosage.ReadingWarning, match="Sun"):
        fitted.transform(new)
    assert fitted.score(FRAME) == fitted.score(FRAME.text, dates=FRAME.date, by=FRAME.outlet)
    assert fitted.score(FRAME) > fitted.score(FRAME.text, dates=FRAME.date) + 0.02


def test_a_list_of_levels_gives_the_model_that_the_column_does(fitted):
    listed = chronosage.ChronoSAGE(**OPTIONS).fit(FRAME.text, dates=FRAME.date, by=FRAME.outlet.tolist())
    pd.testing.assert_frame_equal(listed.differences(), fitted.differences())


def test_compare_says_whether_the_levels_help():
    def verdict(frame):
        return chronosage.compare(frame, by="outlet", n_topics=3, runs=1, models="chronosage").levels_help

    assert verdict(FRAME) is True
    assert verdict(outlets(differ=False)) is False


def test_a_fit_says_when_its_topics_are_sources():
    draw = random.Random(1)
    styles = {"Post": [f"post{letter}" for letter in "abcdefgh"], "Times": [f"times{letter}" for letter in "abcdefgh"]}
    frame = pd.DataFrame({"outlet": draw.choices(list(styles), k=1000), "date": draw.choices(["1990", "1991"], k=1000)})
    subjects = (draw.choices(draw.choice([FARM, NEWS]), k=6) for _ in frame.index)
    frame["text"] = [" ".join(draw.choices(styles[outlet], k=10) + next(subjects)) for outlet in frame.outlet]
    with pytest.warns(chronosage.ReadingWarning, match='2 of the 2 topics are mostly one "outlet"'):
        chronosage.ChronoSAGE(2).fit(frame)

    themes = chronosage.ChronoSAGE(2, by="outlet").fit(frame).topics(top=8).groupby("topic").word.agg(set)
    assert sorted(themes, key=min) == [set(FARM), set(NEWS)]


def test_folders_are_levels(tmp_path):
    for outlet, rows in FRAME.groupby("outlet"):
        save(tmp_path, f"tables/{outlet}/all.csv", rows[["date", "text"]])
        for row in rows[::100].itertuples():
            save(tmp_path, f"files/{outlet}/{row.date}-01-01 n{row.Index}.txt", row.text)
    for folder in ("tables", "files"):
        model = chronosage.ChronoSAGE(2, by="Folder1", sweeps=5, iterations=1).fit(tmp_path / folder)
        assert sorted(model.levels_) == ["Post", "Times"]
        assert len(model.effects("folder1", tmp_path / folder)) == 2
    assert "no such folders" in refusal(tmp_path / "files", by="folder2")


def test_a_column_that_cannot_give_levels_is_refused():
    assert "has only the value" in refusal(FRAME.assign(outlet="Post"), by="outlet")
    assert "has 3,000 values, and --by takes from 2 to 1,000" in refusal(FRAME.assign(outlet=FRAME.index), by="outlet")
    assert 'no column "party"' in refusal(FRAME, by="party")


def test_terms_that_use_up_the_speeches_of_their_years_get_no_interval():
    # Each year has two speeches, and the three comparisons leave nothing to tell the error of three terms from.
    frame = FRAME[:1200].assign(speech=lambda rows: rows.index // 150)
    frame["party"] = np.array(list("ABBCCDAA"))[frame.speech]
    fitted = chronosage.SAGE(**OPTIONS, group="speech").fit(frame)
    effects = fitted.effects("party", frame)
    assert effects.estimate.notna().all()
    assert effects.low.isna().all()
