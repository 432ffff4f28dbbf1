"""When text has moved on since a fit: `match`, names that know their model, and what `infer` cannot place."""

import chronosage
import numpy as np
import pandas as pd
import pytest
from support import planted, run, save, table

FRAME = planted()
EARLY = FRAME[FRAME.date < "2002"]


def topic_of(model, word):
    return model.word(word).topic[0]


@pytest.fixture(scope="module")
def old():
    return chronosage.ChronoSAGE(2, period="year").fit(EARLY)


@pytest.fixture(scope="module")
def new():
    return chronosage.ChronoSAGE(3, period="year").fit(FRAME[FRAME.date >= "1999"])


@pytest.fixture(scope="module")
def paths(old, new, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    old.save(folder / "old")
    new.save(folder / "new")
    return folder / "old", folder / "new"


def test_topics_are_paired_by_the_cosine_of_their_words_and_single_ones_are_shown(old, new, paths):
    rows = table("match", *paths)
    assert list(rows)[:3] == ["topic", "other", "similarity"]
    pairs = rows.dropna(subset="topic").set_index("topic")
    first, second = (pd.DataFrame(model.components_, columns=model.vocabulary_) for model in (old, new))
    for word in ("wheat", "cable"):
        own, other = first.loc[topic_of(old, word)], second.loc[topic_of(new, word)]
        assert pairs.other[own.name] == other.name
        cosine = (own * other).sum() / np.linalg.norm(own) / np.linalg.norm(other)
        assert pairs.similarity[own.name] == pytest.approx(cosine, abs=1e-5)
    assert rows.other[rows.topic.isna()].tolist() == [topic_of(new, "rocket")]
    back = new.match(paths[0])
    assert back.topic[back.other.isna()].tolist() == [topic_of(new, "rocket")]


def test_stems_and_phrases_are_matched_with_plain_words():
    texts = ["farms harvests wheat fields", "rockets orbits moon landings"] * 20
    plain = chronosage.LDA(2, keep_copies=True).fit(texts)
    codebook = {"Space": ["moon landing"], "Farm": ["wheat field"]}
    other = chronosage.LDA(2, keywords=codebook, stem=True, keep_copies=True)
    other.fit([text.replace("s ", " ").removesuffix("s") for text in texts])
    for rows in (plain.match(other), other.match(plain)):
        assert len(rows) == 2
        assert (rows.similarity > 0.8).all()


@pytest.mark.parametrize("command", ["names", "topics"])
def test_a_names_file_that_has_the_words_serves_only_a_model_with_those_topics(command, old, paths, tmp_path):
    rows = table(command, paths[0])
    rows["name"] = rows.topic.map({topic_of(old, "wheat"): "Farms, fields"}).where(~rows.topic.duplicated())
    names = save(tmp_path, "names.csv", rows)
    named = table("topics", paths[0], "--top", 1, "--names", names).name
    assert named.dropna().to_dict() == {topic_of(old, "wheat"): "Farms, fields"}

    swapped = save(tmp_path, "swapped.csv", rows.assign(topic=1 - rows.topic))
    assert "are for another model" in run("story", paths[0], "--names", swapped, status=1).stderr


def test_a_names_file_that_was_filled_in_is_not_written_over(paths, tmp_path):
    run("names", paths[0], "-o", names := tmp_path / "names.txt")
    names.write_text(typed := names.read_text().replace(",\n", ",Law, order\n", 1))
    run("names", paths[0], "-o", names, status=2)
    assert names.read_text() == typed
    assert chronosage.load(paths[0]).name_topics(names).names().name[0] == "Law, order"


def test_infer_counts_the_rows_and_the_words_that_the_model_has_no_place_for(old, paths, tmp_path):
    rows = pd.DataFrame({"date": ["1950", "1995", "2001-12-31", "2002", "2020"], "text": "the wheat and zebra farm"})
    said = run("infer", paths[0], save(tmp_path, "new.csv", rows)).stderr
    assert "1 row lies before 1990 and 2 rows lie after 2001" in said
    assert "not know 5 of the 15 words (33.3%)" in said
    assert run("infer", paths[0], save(tmp_path, "old.csv", EARLY)).stderr == ""
    with pytest.warns(chronosage.ReadingWarning, match="2 rows lie after 2001"):
        old.transform(rows)


def test_a_label_that_is_no_period_is_counted():
    model = chronosage.ChronoSAGE(2, period="label").fit(EARLY)
    with pytest.warns(chronosage.ReadingWarning, match="1 row lies in none of the model's periods"):
        model.infer(["wheat"] * 3, dates=["1990", "2020", None])
