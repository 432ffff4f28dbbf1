"""Columns are chosen by what they hold, in a file and in a data frame alike."""

import json

import chronosage
import pandas as pd
import pytest
from support import BODY, CASES, periods, read, refusal, run, save, story

FRAME = story(60)
YEARS = FRAME.date.str[:4].tolist()
TIMES = pd.to_datetime(FRAME.date)
SECONDS = [int(time.timestamp()) for time in TIMES]
TITLES = [f"Port notes {'x' * (2 + row)}" for row in range(60)]
REFERENCES = [
    "Doe J., Roe R., A note on ports, Sea Trade, 12, 3, pp. 1-10, (2001); " * (3 + row % 9) for row in range(60)
]
LICENCE = "This record may be shared and adapted for any purpose as long as its source is given, under the usual terms"


@pytest.fixture(params=["csv", "parquet", "frame"])
def table(request, tmp_path):
    def make(**columns):
        frame = pd.DataFrame(columns)
        return frame if request.param == "frame" else save(tmp_path, f"t.{request.param}", frame)

    return make


@pytest.mark.parametrize("name", ["zotero.csv", "reddit.csv", "truncated.json", "trailing-tab.txt"])
def test_the_body_is_the_text(name):
    assert set(read(CASES / name).vocabulary_) == set(BODY.split())


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"title": TITLES, "article_text": FRAME.text}, "article_text"),
        ({"headline": TITLES, "story": FRAME.text}, "story"),
        ({"Titel": TITLES, "Inhalt": FRAME.text, "url": "https://example.org/a/b"}, "Inhalt"),
        ({"Title": TITLES, "Abstract Note": FRAME.text, "References": REFERENCES}, "Abstract Note"),
        ({"title": TITLES, "rights": LICENCE, "cited": REFERENCES}, "title"),
        ({"title": FRAME.text, "description": ""}, "title"),
        ({"comment": range(60), "message": "", "said": FRAME.text}, "said"),
        ({"document": [f"scan{row}.pdf" for row in range(60)], "ocr": FRAME.text}, "ocr"),
        ({"title": TITLES, "author_bio": FRAME.text}, "title"),
        ({"text": FRAME.text, "with_source": FRAME.text + " Taken from the archive."}, "text"),
        ({"textDisplay": FRAME.text, "textOriginal": FRAME.text}, "textDisplay"),
        ({"text": TITLES, "biography": FRAME.text}, "text"),
        ({"text": FRAME.text.str[:30] + "…", "full_text": FRAME.text}, "full_text"),
        ({"body": FRAME.text.str[:30] + "... [+200 chars]", "whole": FRAME.text}, "whole"),
        ({"text": FRAME.text.str.split().str[:4].str.join(" "), "content": FRAME.text}, "content"),
        ({"title": "港の話", "本文": "政府は今年の予算を決定しました。これは経済のための重要な政策です。"}, "本文"),
    ],
)
def test_the_text_is_judged_by_its_content(columns, chosen, table):
    assert read(table(year=YEARS, **columns)).summary_[0].startswith(f'Columns:  text "{chosen}",')


@pytest.mark.parametrize(
    "columns",
    [
        {"Q1": FRAME.text, "Q2": FRAME.text[::-1].tolist()},
        {"title": TITLES, "selftext": (FRAME.text * 3).where(FRAME.index % 4 == 0)},
        {"abstract": TITLES, "paper": FRAME.text},
    ],
)
def test_two_plausible_texts_are_asked_about(columns, table):
    assert '"{}", "{}"; choose with --text'.format(*columns) in refusal(table(year=YEARS, **columns))


def test_a_post_that_is_all_title_keeps_that(table):
    model = read(table(year=2001, title=["Port news", "Storm warning", "Boat news"], selftext=[BODY, "", BODY]))
    assert set(model.vocabulary_) == {"storm", "warning", *BODY.split()}


def test_a_cut_text_stands_in_where_there_is_no_full_one(tmp_path):
    tweets = [
        {"text": "wheat prices"},
        {"text": "river harbour bri… https://t.co/x", "extended_tweet": {"full_text": BODY}},
        {"text": "RT @port: ferry delayed by…", "retweeted_status": {"text": "ferry delayed by storm and fog"}},
    ]
    user = {"id": 7, "created_at": "2009-01-01", "description": "A sailor who writes about the sea and much else"}
    lines = [json.dumps(tweet | {"created_at": "2020-03-04", "user": user}) for tweet in tweets]
    expected = {"wheat", "prices", "delayed", "storm", "fog", *BODY.split()}
    for source in (save(tmp_path, "t.jsonl", "\n".join(lines)), pd.json_normalize(list(map(json.loads, lines)))):
        model = read(source)
        assert (set(model.vocabulary_), periods(model)) == (expected, ["2020"] * 3)
        assert model.documents().id.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    "columns",
    [
        {"created_utc": SECONDS},
        {"ts": [f"{second}.000200" for second in SECONDS]},
        {"RecordedDate": FRAME.date + " 10:00:00"},
        {"Eingang": TIMES.dt.strftime("%d.%m.%Y"), "salary": range(40_000, 40_060), "phone": 5_551_234_567},
        {"PY": YEARS, "PD": "MAR 15", "id": range(1901, 1961)},
        {"published": "true", "sent": FRAME.date},
        {"created_utc": SECONDS, "retrieved_on": 1_700_000_000},
        {"StartDate": FRAME.date, "EndDate": FRAME.date, "year": YEARS},
        {"PY": YEARS, "DA": ["2024-03-05", "2024-03-06"] * 30},
        {"Year": YEARS, "Date of Export": "2024-03-05", "stamp": "2024-03-05"},
        {"created_at": FRAME.date, "user_created_at": FRAME.date[::-1].tolist()},
        {"publishedAt": FRAME.date, "trending_date": FRAME.date[::-1].tolist()},
        {"date": FRAME.date, "birth_date": "1950-03-04"},
    ],
    ids=lambda columns: "-".join(columns),
)
def test_the_only_plausible_dates_are_found(columns, table):
    assert periods(read(table(text=FRAME.text, **columns))) == YEARS


@pytest.mark.parametrize(
    "columns",
    [
        {"birth_year": range(1920, 1980), "time": FRAME.date},
        {"timestamp": "2024-05-01 10:00:00", "published": FRAME.date},
        {"date": "2024-05-01", "created_at": FRAME.date},
        {"year": YEARS, "elected": FRAME.date[::-1].tolist()},
    ],
    ids=lambda columns: "-".join(columns),
)
def test_dates_that_disagree_are_asked_about(columns, table):
    assert '"{}", "{}"; choose with --date'.format(*columns) in refusal(table(text=FRAME.text, **columns))


def test_a_model_without_time_is_not_stopped_by_dates_that_nobody_named(table):
    assert read(table(text=FRAME.text, joined="03/04/2001"), chronosage.LDA).periods_ == []
    assert periods(read(table(text=FRAME.text, joined=FRAME.date), chronosage.LDA)) == YEARS


def test_new_text_is_read_by_the_columns_that_were_picked(tmp_path):
    path = save(tmp_path, "t.csv", pd.DataFrame({"title": TITLES, "story": FRAME.text, "ts": SECONDS}))
    run("fit", path, "-k", 2, "-o", tmp_path / "m", "--report", tmp_path / "r.html")
    new = save(tmp_path, "new.csv", "title,story,ts\nA long title about a cable and a wire,wheat,700000000\n")
    assert run("infer", tmp_path / "m", new, "--format", "csv").stdout.splitlines()[1].startswith("1,1,1992,0,")
    chronosage.ChronoSAGE(2, verbose=False).fit(pd.read_csv(path)).save(tmp_path / "from_python")
    assert (tmp_path / "from_python").read_bytes() == (tmp_path / "m").read_bytes()
