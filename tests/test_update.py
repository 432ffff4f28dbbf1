"""`update`: a model that grows with its archive."""

import os
import random
import signal
import subprocess
import time

import chronosage
import numpy as np
import pandas as pd
import pytest
from support import COMMAND, FARM, NEWS, ROOT, SPACE, outlets, planted, run, save, table

FRAME = planted()
EARLY, LATE = FRAME[FRAME.date < "2002"], FRAME[FRAME.date >= "2002"]
pytestmark = pytest.mark.filterwarnings("ignore::chronosage.ReadingWarning")


def fitted(frame=EARLY, topics=2, model=chronosage.ChronoSAGE, **options):
    return model(topics, **{"period": "year"} | options).fit(frame)


def texts(year, rows, *subjects, seed=5):
    draw = random.Random(seed)
    return pd.DataFrame(
        {"date": year, "text": [" ".join(draw.choices(draw.choice(subjects), k=12)) for _ in range(rows)]}
    )


def shares(model):
    return model.trends().set_index(["topic", "period"]).share


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("update")
    for name, frame in {"early": EARLY, "late": LATE, "all": FRAME, "overlap": FRAME[FRAME.date >= "2000"]}.items():
        save(folder, f"{name}.csv", frame)
    run("fit", folder / "early.csv", "-k", 2, "-o", folder / "old")
    done = run("update", folder / "old", folder / "late.csv", "-o", folder / "new", "--report", folder / "new.html")
    save(folder, "told.txt", done.stdout + done.stderr)
    return folder


def test_a_new_subject_follows_the_old_topics_and_is_announced(folder):
    old, new = (table("topics", folder / name, "--top", 8).groupby("topic").word.agg(set) for name in ("old", "new"))
    assert list(new) == [*old, set(SPACE)]
    told = (folder / "told.txt").read_text()
    assert "8 new (2002, " in told
    assert "New topic 2, 3" in told
    assert "10 new words" in told
    assert "fell from" in told


def test_published_shares_stay_and_new_ones_are_those_of_the_text(folder):
    old, new = (shares(chronosage.load(folder / name)) for name in ("old", "new"))
    assert new[old.index].equals(old)
    assert new[2][:"2001"].eq(0).all()
    words = LATE.assign(word=LATE.text.str.split()).explode("word")
    assert np.allclose(new[2]["2002":], words.word.isin(SPACE).groupby(words.date).mean(), atol=0.01)


def test_findings_cover_the_whole_span(folder):
    changes = table("changes", folder / "new").set_index("word")
    assert changes.onset.to_dict() == {"telegraph": "1997", "internet": "1997", "potato": "2005", "blight": "2005"}
    assert table("eras", folder / "new", "--topic", 2)[["first", "last"]].values.tolist() == [["2002", "2009"]]
    assert table("documents", folder / "new", "--top", 1).id.tolist() == FRAME.id.tolist()


def test_rows_that_were_seen_count_once_however_they_are_exported(folder, tmp_path):
    again = run("update", folder / "new", folder / "late.csv", "-o", tmp_path / "again")
    assert "Nothing is new" in again.stdout
    assert (tmp_path / "again").read_bytes() == (folder / "new").read_bytes()

    other = FRAME[FRAME.date >= "2000"].sample(frac=1, random_state=1)
    other = pd.DataFrame(
        {"body": other.text.str.replace(" ", "\r\n\xa0", n=1).str.normalize("NFD"), "published": other.date + "-01-01"}
    )
    done = run("update", folder / "old", save(tmp_path, "other.parquet", other), "-o", tmp_path / "merged")
    assert "240 seen before" in done.stderr
    counted = ["period", "documents", "tokens"]
    assert table("periods", tmp_path / "merged")[counted].equals(table("periods", folder / "new")[counted])


def test_overlapping_files_in_one_command_count_once(folder, tmp_path):
    run("update", folder / "old", folder / "late.csv", folder / "overlap.csv", "-o", tmp_path / "model")
    assert table("trends", tmp_path / "model").share.equals(table("trends", folder / "new").share)
    same = run(
        "update",
        folder / "old",
        save(tmp_path, "some.csv", EARLY[:9]),
        "-o",
        tmp_path / "model",
        "--report",
        tmp_path / "page.html",
    )
    assert "Nothing is new" in same.stdout


def test_a_date_that_was_stray_becomes_a_period_and_its_row_counts_once():
    typo = texts("1950", 1, FARM)
    model = fitted(pd.concat([EARLY, typo]))
    model.update(pd.concat([typo, texts("1950", 100, NEWS), texts("1951", 100, NEWS, seed=6)]))
    assert model.periods().documents.tolist()[:2] == [100, 100]


def test_a_thin_last_period_hides_no_move_and_makes_none():
    model = fitted().update(pd.concat([texts("2002", 200, NEWS), texts("2003", 1, FARM)]))
    assert [line.split()[-1] for line in model.news_ if line.startswith("Topic")] == ["2002."] * 2
    assert not any(line.startswith("Topic") for line in fitted().update(texts("2002", 1, NEWS)).news_)


def test_strings_and_tokens_are_not_mixed():
    tokens = chronosage.LDA(2).fit(EARLY.text.str.split().tolist())
    assert tokens.update(LATE.text.str.split().tolist()).n_topics_ == 3
    with pytest.raises(chronosage.InputError, match="fitted on tokens"):
        tokens.update(LATE.text)
    with pytest.raises(chronosage.InputError, match="fitted on strings"):
        chronosage.LDA(2).fit(EARLY.text).update(LATE.text.str.split().tolist())


def test_the_subject_of_keywords_makes_no_topic_beside_them():
    model = fitted(topics=4, keywords={"Farming": ["wheat"], "Space": ["signal", "rocket", "orbit"]}).update(LATE)
    assert model.n_topics_ == 4
    assert model.keyword_counts().set_index("word").share["rocket"] > 0.8


def test_the_same_words_on_another_day_or_once_more_are_new():
    rows = pd.DataFrame({"date": ["2001-03-01"] * 2 + ["2002-03-01"], "text": "good morning"})
    model = fitted(rows, 1).update(["good morning"] * 4, dates=["2001-03-01"] * 3 + ["2002-03-02"])
    assert model.periods().documents.tolist() == [3, 2]


def test_text_may_come_before_between_and_into_periods():
    years = FRAME.date.astype(int)
    is_old = years.isin([1994, 1995, 1999]) & (FRAME.index % 4 > 0)
    model = fitted(FRAME[is_old], min_docs=1)
    kept = shares(model).xs("1995", level="period")
    model.update(FRAME[~is_old & (years < 2002) & (years != 1995)])
    assert model.periods().documents.tolist() == [120] * 5 + [90] + [120] * 6
    assert shares(model).xs("1995", level="period").equals(kept)
    assert model.documents(top=1).period.tolist()[:90] == ["1994"] * 90


def test_counts_add_up_to_those_of_one_fit():
    whole = fitted(EARLY, 1)
    parts = fitted(EARLY[EARLY.date < "1995"], 1)
    for _, rows in EARLY[EARLY.date >= "1995"].groupby("date"):
        parts.update(rows, new_topics=False)
    mine, theirs = (model.word(["telegraph", "internet", "wheat"]) for model in (parts, whole))
    assert np.allclose(mine["count"], theirs["count"], rtol=1e-3)
    assert np.allclose(mine.rate, theirs.rate, rtol=0.15, atol=1e-3)
    evidence = [model.changes().set_index("word").evidence.sort_index() for model in (parts, whole)]
    assert np.allclose(*evidence, rtol=0.1)


@pytest.mark.parametrize(
    "subjects", [(FARM, NEWS), (FARM,), (FARM, [*NEWS[2:], "email", "modem"])], ids=["same", "more of one", "new words"]
)
def test_old_subjects_make_no_topic(subjects):
    model = fitted().update(texts("2002", 400, *subjects))
    assert model.n_topics_ == 2
    assert model.news_[0] == "No new topic."


def test_one_source_is_no_evidence_for_a_topic():
    new = texts("2002", 200, FARM, SPACE)
    assert fitted().update(new).n_topics_ == 3
    assert fitted().update(new, groups=["one speech"] * 200).n_topics_ == 2
    assert fitted().update(new, new_topics=False).n_topics_ == 2


def test_a_word_that_was_too_rare_to_keep_does_not_seem_to_rise():
    old = EARLY.assign(text=EARLY.text + np.where(EARLY.index % 400 == 1, " plough", ""))
    new = texts("2002", 120, FARM)
    new["text"] += np.where(new.index < 12, " plough", "") + np.where(new.index > 40, " tractor", "")
    model = fitted(old, min_docs=5).update(new)
    assert "New words: tractor, plough." in model.news_
    assert {"plough", "tractor"} & set(model.changes().word) == {"tractor"}


def test_a_word_from_one_new_row_stays_out_of_a_large_model(tmp_path):
    fitted(FRAME, 3).update(["wheat harvest zebulon"], dates=[2010]).save(tmp_path / "model")
    assert "zebulon" not in chronosage.load(tmp_path / "model").vocabulary_


def test_a_new_level_enters_and_its_words_are_no_change():
    frame = outlets()
    model = fitted(frame[frame.date < "2008"], 3, by="outlet")
    distances = model.distance()
    late = frame[frame.date >= "2008"]
    herald = late[late.outlet == "Times"].assign(outlet="Herald")
    herald = pd.concat(
        [herald.assign(text=herald.text.str.replace("wheat", "grain") + f" {word}") for word in FARM[1:4]]
    )
    model.update(pd.concat([late, herald]))
    assert model.levels_ == ["Times", "Post", "Herald"]
    assert model.n_topics_ == 3
    assert ("grain", "Herald") in set(model.differences().query("size > 1")[["word", "level"]].itertuples(index=False))
    assert {"telegraph", "internet"} <= set(model.changes().word) <= {"telegraph", "internet", *FARM[1:4]}
    assert model.distance().query("period < '2008'").reset_index(drop=True).equals(distances)
    with pytest.raises(chronosage.InputError, match="outlet"):
        model.update(texts("2010", 10, FARM))


def test_keywords_stay_and_take_words_that_were_absent():
    model = fitted(topics=3, keywords={"Farming": ["wheat", "harvest", "tractor"], "News": ["signal", "cable"]})
    model.update(texts("2002", 300, [*FARM, "tractor"], NEWS))
    assert model.topics(top=1).name.tolist()[:2] == ["Farming", "News"]
    tractor = model.keyword_counts().set_index("word").loc["tractor"]
    assert tractor["count"] > 100
    assert tractor.share > 0.8


def test_names_stay_and_their_file_still_fits(folder, tmp_path):
    names = table("names", folder / "old").assign(name=["First", "Second"])
    path = save(tmp_path, "names.csv", names)
    assert table("topics", folder / "new", "--top", 1, "--names", path).name.fillna("").tolist() == [
        "First",
        "Second",
        "",
    ]
    run("update", folder / "old", folder / "late.csv", "--names", path, "-o", tmp_path / "named")
    assert table("topics", tmp_path / "named", "--top", 1).name.fillna("").tolist() == ["First", "Second", ""]


@pytest.mark.parametrize("model", [chronosage.SAGE, chronosage.LDA])
@pytest.mark.parametrize("columns", [["date", "text"], ["text"]])
def test_models_without_time_grow_too(model, columns, tmp_path):
    grown = model(2, no_documents=len(columns) == 1).fit(EARLY[columns]).update(LATE[columns])
    grown.save(tmp_path / "model")
    assert set(chronosage.load(tmp_path / "model").topics(topic=2, top=8).word) == set(SPACE)
    assert grown.update(LATE[columns]).news_[0].startswith("Nothing is new")


def test_a_fit_up_to_a_date_goes_on_from_the_same_file(folder, tmp_path):
    run("fit", folder / "all.csv", "-k", 2, "--since", 1992, "--until", 1999, "-o", tmp_path / "model")
    run("update", tmp_path / "model", folder / "all.csv", "--until", 2003, "-o", tmp_path / "model")
    assert table("periods", tmp_path / "model").documents.tolist() == [120] * 12
    assert table("documents", tmp_path / "model", "--top", 1).id.tolist() == FRAME.id.tolist()
    quoted = table("quotes", tmp_path / "model", "--texts", folder / "all.csv", "--topic", 2)
    assert set(quoted.period) <= {"2002", "2003"}


def test_a_few_dates_are_read_as_those_of_the_fit_were():
    model = fitted(texts(["25/01/2020", "25/02/2020"] * 20, 40, FARM), 1, period="month")
    assert model.update(["wheat"], dates=["03/04/2020"]).periods().period.tolist()[-1] == "2020-04"
    assert len(model.update(["corn"], dates=["9999-12-31"]).periods()) == 4


def test_old_and_new_texts_are_quoted_together_in_any_order_and_overlapping(folder, tmp_path):
    def quotes(*names):
        return table("quotes", folder / "new", "--texts", *(folder / f"{name}.csv" for name in names))

    together = quotes("early", "late")
    assert set(together.topic) == {0, 1, 2}
    assert set(quotes("overlap", "early").id) == set(together.id)
    part = run("report", folder / "new", "--texts", folder / "late.csv", "-o", tmp_path / "page.html")
    assert "960 of the model's 2,400 rows" in part.stderr
    other = save(tmp_path, "other.csv", texts("2003", 9, FARM))
    assert "not the texts" in run("quotes", folder / "new", "--texts", other, status=1).stderr


def test_shares_by_a_column_count_overlapping_texts_once(folder, tmp_path):
    marked = FRAME.assign(side=["left", "right"] * 1200)
    whole = save(tmp_path, "whole.csv", marked)
    twice = save(tmp_path, "twice.csv", pd.concat([marked[marked.date >= "2000"], marked]))
    once, again = (table("effects", folder / "new", "--on", "side", "--texts", path) for path in (whole, twice))
    assert np.allclose(once[["estimate", "error"]], again[["estimate", "error"]], atol=1e-5)


def test_the_bytes_depend_on_no_thread_count_or_interface(folder, tmp_path):
    for options in (["--threads", 1, "--instructions", "portable"], ["--threads", 5]):
        run("update", folder / "old", folder / "late.csv", "-o", tmp_path / "model", *options)
        assert (tmp_path / "model").read_bytes() == (folder / "new").read_bytes()
    chronosage.load(folder / "old").update(LATE.text, dates=LATE.date, ids=LATE.id).save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == (folder / "new").read_bytes()


def test_the_old_file_outlasts_a_failed_or_killed_run(folder, tmp_path):
    before = (folder / "old").read_bytes()
    model = save(tmp_path, "model", before)
    bad = save(tmp_path, "bad.csv", pd.concat([LATE, texts("soon", 1, FARM)]))
    assert "soon" in run("update", model, bad, "-o", model, status=1).stderr
    run("update", model, folder / "late.csv", "-o", tmp_path / "other", "--report", model, status=2)

    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with subprocess.Popen([*COMMAND, "update", model, pipe, "-o", model]) as process, pipe.open("w") as feed:
        feed.write(LATE.to_csv(index=False))
        feed.flush()
        time.sleep(0.1)
        process.send_signal(signal.SIGKILL)
    assert model.read_bytes() == before


def test_what_cannot_be_updated_says_what_to_do(folder, tmp_path):
    def refusal(model, *arguments, status=1):
        return run("update", model, *arguments, "-o", tmp_path / "new", status=status).stderr

    first = ROOT / "crates/chronosage/tests/fixtures/format-1/story.model"
    assert "format 1" in (said := refusal(first, folder / "late.csv"))
    assert "fit it once more" in said
    chronosage.NaiveBayes(2).fit(EARLY).save(tmp_path / "classes")
    assert "fit it again" in refusal(tmp_path / "classes", folder / "late.csv")
    assert "--date" in refusal(folder / "old", save(tmp_path, "undated.csv", LATE[["text"]]))
    assert "no usable words" in refusal(folder / "old", save(tmp_path, "blank.csv", LATE.assign(text="")))
    assert "needs a new fit" in refusal(folder / "old", folder / "late.csv", "--by", "id", status=2)
    with pytest.raises(chronosage.InputError, match="date"):
        chronosage.load(folder / "old").update(LATE.text)
    assert not (tmp_path / "new").exists()
