"""Topics from a codebook: `--keywords`, and the table that says how it fared."""

import json
import random

import chronosage
import numpy as np
import pandas as pd
import pytest
from support import FARM, NEWS, SPACE, outlets, planted, run, save, table

pytestmark = pytest.mark.filterwarnings("ignore::chronosage.ReadingWarning")

FRAME = planted()
CODEBOOK = {"Space": ["rocket", "orbit"], "Wires": ["cable", "signal"]}
LINES = "Space: rocket, orbit\nWires: cable, signal\n"
LETTERS = "abcdefgh"


def subjects(rows=3000, own=0.6, seed=1):
    """Eight subjects of forty words, such as "cxab", among common ones such as "zxab". The first is the commonest."""
    draw, lines = random.Random(seed), []
    words = {first: [f"{first}x{a}{b}" for a in "abcde" for b in LETTERS] for first in LETTERS + "z"}
    for row in range(rows):
        subject = draw.choices(LETTERS, [3] + [1] * 7)[0]
        text = [draw.choice(words[subject if draw.random() < own else "z"]) for _ in range(15)]
        lines.append((str(2000 + row % 4), subject, " ".join(text)))
    return pd.DataFrame(lines, columns=["date", "subject", "text"])


def first_words(letters, count=3):
    return {letter: [f"{letter}xa{last}" for last in LETTERS[:count]] for letter in letters}


def top_words(model, top=10):
    return model.topics(top=top).groupby("topic").word.agg(set).tolist()


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    return save(tmp_path_factory.mktemp("keywords"), "texts.csv", FRAME)


@pytest.fixture(scope="module")
def path(texts):
    codebook = save(texts.parent, "codebook.txt", LINES)
    run("fit", texts, "--keywords", codebook, "-k", 3, "--period", "year", "-o", path := texts.with_suffix(".model"))
    return path


def test_keyword_topics_come_first_with_their_names_and_learn_words_and_changes(path):
    words = table("topics", path, "--top", 8).fillna("").groupby(["topic", "name"]).word.agg(set)
    assert words.to_dict() == {(0, "Space"): set(SPACE), (1, "Wires"): set(NEWS), (2, ""): set(FARM)}
    changes = table("changes", path, "--topic", 1)
    assert (set(changes.word), set(changes.name)) == ({"telegraph", "internet"}, {"Wires"})
    shares = table("trends", path, "--topic", 0).set_index("period").share
    assert shares[:"2001"].max() < 0.01
    assert shares["2002":].mean() == pytest.approx(1 / 3, abs=0.04)
    assert "(Space)" in run("story", path).stdout


def test_python_gives_the_commands_model_on_any_number_of_threads(path, texts):
    model = chronosage.ChronoSAGE(3, keywords=CODEBOOK, period="year", n_jobs=5).fit(texts)
    loaded = chronosage.load(path)
    assert loaded.keywords == CODEBOOK
    assert np.array_equal(model.components_, loaded.components_)
    assert loaded.name_topics({2: "Farm"}).topics(top=1).name.tolist() == ["Space", "Wires", "Farm"]


def test_a_typed_list_is_split_as_in_a_file(path, texts):
    typed = {"Space": "rocket; orbit", "Wires": "cable signal"}
    model = chronosage.ChronoSAGE(3, keywords=typed, period="year").fit(texts)
    assert np.array_equal(model.components_, chronosage.load(path).components_)


def test_free_topics_are_the_other_subjects():
    fitted = chronosage.ChronoSAGE(8, keywords=first_words("dca")).fit(subjects(own=0.9)[["date", "text"]])
    letters = ["".join({word[0] for word in words}) for words in top_words(fitted)]
    assert (letters[:3], sorted(letters[3:])) == (list("dca"), list("befgh"))


@pytest.mark.parametrize("model", [chronosage.ChronoSAGE, chronosage.SAGE, chronosage.LDA])
def test_shares_are_those_of_the_subjects(model):
    frame = subjects(own=0.9)
    fitted = model(8, keywords=first_words("dca")).fit(frame[["date", "text"]])
    assert [{word[0] for word in words} for words in top_words(fitted)[:3]] == [{"d"}, {"c"}, {"a"}]
    shares = fitted.transform(frame[["date", "text"]])
    assert shares.mean(axis=0)[:3] == pytest.approx([(frame.subject == one).mean() for one in "dca"], rel=0.15)


def test_a_long_fit_stays_where_a_short_one_ends():
    frame = subjects(own=0.3)[["date", "text"]]
    short, long = (
        chronosage.ChronoSAGE(3, keywords=first_words("bc"), **options).fit(frame).transform(frame)
        for options in ({}, {"sweeps": 100, "iterations": 60})
    )
    assert np.corrcoef(short[:, 0], long[:, 0])[0, 1] > 0.98
    assert long[:, 0].mean() == pytest.approx(short[:, 0].mean(), rel=0.15)


def test_a_late_subject_does_not_take_the_speech_of_its_time():
    frame = subjects(12000, own=0.3)
    is_late = frame.date == "2003"
    frame.loc[is_late, "text"] = frame.text[is_late].str.replace("zx", "yx")
    frame = frame[is_late | (frame.subject != "a")]
    fitted = chronosage.SAGE(keywords=first_words("a", 8)).fit(frame[["date", "text"]])
    shares = fitted.transform(frame[["date", "text"]])[:, 0]
    assert (
        shares[(frame.date == "2003") & (frame.subject != "a")].mean() < 0.1 < 0.5 < shares[frame.subject == "a"].mean()
    )


def test_a_made_up_topic_is_flagged_and_stays_at_its_keywords():
    made_up = ["bxcc", "dxcc", "exdd", "gxee", "hxbb"]
    fitted = chronosage.ChronoSAGE(keywords=first_words("ac") | {"odd": made_up}).fit(subjects()[["date", "text"]])
    flags = fitted.evaluate(per_topic=True).flag.fillna("")
    assert flags.str.startswith("unsupported").tolist()[:3] == [False, False, True]
    assert top_words(fitted, 5)[2] == set(made_up)
    assert fitted.trends(2).share.max() < 0.05
    assert set(fitted.keyword_counts(2).kind) == {"keyword"}


def test_the_table_counts_keywords_and_suggests_others():
    frame = subjects()
    codebook = first_words("ab") | {"c": ["cxaa", "cxab", "cxac", "cxad", "axbb", "unicorn"]}
    rows = chronosage.SAGE(keywords=codebook).fit(frame.text).keyword_counts(2).set_index("word")
    assert list(rows.index[rows.kind == "keyword"]) == codebook["c"]
    assert rows["count"]["cxaa"] == frame.text.str.count("cxaa").sum()
    assert rows.share["cxaa"] > 0.9 > 0.3 > rows.share["axbb"]
    assert rows.note.dropna().to_dict() == {"axbb": "more in topic 0", "unicorn": "absent, or under --min-docs"}
    assert [word[0] for word in rows.index[rows.kind == "suggested"]] == ["c"] * 5


def test_keywords_are_read_as_the_text_is():
    texts = ["The Bank of England lends money", "a bank holiday on farms", "farmers and farming in England"] * 20
    codebook = {"Money": ["BANK of england", "lending"], "Land": ["farm*", "lending"], "Days": ["bank holi*"]}
    model = chronosage.SAGE(3, keywords=codebook, stem=True, keep_copies=True).fit(texts)
    rows = model.keyword_counts(top=1).query("kind == 'keyword'")
    assert rows["count"].tolist() == [20, 20, 60, 20, 20]
    assert "bank" not in model.vocabulary_
    assert model.transform(["the bank of England", "bank holidays"]).argmax(axis=1).tolist() == [0, 2]
    assert not model.transform(["bank zebra"]).any()
    assert "Bank of England" in model.quotes(texts, topic=0, word="bank of england").text[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("spaced.csv", "topic,keywords\nSpace,rocket orbit\nWires,cable signal\n"),
        ("listed.csv", '\ufeffMy codes;\r\n\r\nTopic;Keywords\r\nSpace;"rocket, orbit"\r\n;\r\nWires;cable, signal'),
        ("wide.csv", "topic,keywords\nSpace,rocket,orbit\nWires,cable,signal\n"),
        ("long.tsv", "word\ttopic\nrocket\tSpace\ncable\tWires\norbit\tspace\nsignal\tWires\n"),
        ("merged.xlsx", [["Space", "rocket"], [None, "orbit"], ["Wires", "cable"], [None, "signal"]]),
        ("typed.txt", "# Mine\n#Old: moon\n- Space : rocket； # more?\n  orbit\n\n- Wires: cable, signal,\n"),
    ],
)
def test_a_codebook_may_be_typed_or_saved_from_a_spreadsheet(tmp_path, name, content):
    if name.endswith("xlsx"):
        pd.DataFrame(content, columns=["Category", "Word"]).to_excel(tmp_path / name, index=False)
    else:
        save(tmp_path, name, content)
    chronosage.LDA(2, keywords=tmp_path / name).fit(FRAME[-100:]).save(tmp_path / "a.model")
    assert chronosage.load(tmp_path / "a.model").keywords == CODEBOOK


def test_a_dry_run_names_the_keywords_that_will_not_serve(tmp_path):
    frame = FRAME.assign(text=FRAME.text + " today")
    frame.loc[:5, "text"] += " comet"
    codebook = save(tmp_path, "codes.txt", "Space: rocket, unicorn, the, today, moon 2\n#comet")
    said = run("fit", save(tmp_path, "a.csv", frame), "--keywords", codebook, "--dry-run").stdout
    for line in (
        'rows: "unicorn"',
        'numbers: "the"',
        'uses: "#comet"',
        'subject: "today"',
        'words: "moon 2"',
        "4 of 6",
    ):
        assert line in said


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ("Space: rocket\nMyth: unicorn, the", [], '"Myth" has no keyword left'),
        ("Space: rocket\nMyth:", [], '"Myth" has no keywords'),
        ("Space: rocket, -moon", [], 'cannot exclude, as "-moon"'),
        ("rocket\norbit\n", [], "found no keywords"),
        (LINES, ["-k", 1], "more than -k allows"),
        (LINES, ["--paper"], "does not go with --paper"),
        (LINES, ["--label", "id"], "name no topic of the keywords"),
    ],
)
def test_a_codebook_that_cannot_serve_is_refused(texts, tmp_path, lines, options, message):
    codebook, status = save(tmp_path, "codes.txt", lines), 2 if "--paper" in options else 1
    assert message in run("fit", texts, "--keywords", codebook, *options, "-o", tmp_path / "a", status=status).stderr


def test_labels_guide_the_topics_state_their_accuracy_and_correct_the_shares():
    # The category A is two subjects, and its keywords are all from the first.
    frame = subjects(own=0.3)
    is_second = frame.subject == "b"
    frame.loc[is_second, "subject"] = "a"
    frame["code"] = frame.subject.str.upper().where(frame.index % 5 == 0)
    texts, codebook = frame[["date", "text"]], first_words("acdefgh")
    plain, guided = (
        chronosage.ChronoSAGE(keywords=codebook, period="year").fit(texts, labels) for labels in (None, frame.code)
    )

    before, after = plain.transform(texts), guided.transform(texts)
    assert before[is_second, 0].mean() < 0.2 < 0.4 < after[is_second, 0].mean()
    is_right = np.array(list(codebook))[after[:, :7].argmax(axis=1)] == frame.subject
    assert guided.info()["cross_validated_accuracy"] == pytest.approx(is_right[frame.code.isna()].mean(), abs=0.02)
    truth = (frame.subject == "a").groupby(frame.date).mean().to_numpy()
    assert (plain.trends(0).high < truth).all()
    assert guided.trends(0).share.to_numpy() == pytest.approx(truth, abs=0.04)


@pytest.mark.parametrize("known", ["ac", "abcdefgh"])
def test_held_out_rows_with_other_labels_are_right_in_a_free_topic(known):
    frame = subjects()
    fitted = chronosage.SAGE(keywords=first_words("ac")).fit(frame.text)
    rows = frame[frame.subject.isin(list(known))]
    figures = fitted.evaluate(held_out=rows.text, labels=rows.subject).set_index("metric").value
    assert figures["accuracy"] > 0.95


def test_a_topic_with_several_rows_has_one_keyword_in_each(tmp_path):
    codebook = save(tmp_path, "rows.csv", "topic,keywords\nSpace,rocket orbit\nSpace,moon\n")
    rows = chronosage.LDA(2, keywords=codebook).fit(FRAME).keyword_counts()
    assert rows.word[rows.kind == "keyword"].tolist() == ["rocket orbit", "moon"]


def test_keywords_go_with_levels():
    fitted = chronosage.ChronoSAGE(3, keywords=CODEBOOK, by="outlet", period="year").fit(outlets())
    shares = fitted.trends(0, by="outlet").groupby("level").share.mean()
    assert shares.to_dict() == pytest.approx({"Post": 5 / 9, "Times": 1 / 5}, abs=0.05)
    assert set(fitted.differences(1).query("topic == 1").word) == {"power"}


def test_as_many_free_topics_as_asked_even_with_nothing_left_for_them():
    texts = ["rocket orbit", "cable signal"] * 10
    for topics in (2, 3, 6):
        model = chronosage.SAGE(topics, keywords=CODEBOOK, keep_copies=True).fit(texts)
        assert model.transform(texts[:2]).argmax(axis=1).tolist() == [0, 1]
        assert json.dumps(model.info(), allow_nan=False)
