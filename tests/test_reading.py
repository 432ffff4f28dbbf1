"""A file as people save it gives the clean file's result, or a message that names the cause."""

import gzip
import json
import os
import random
import re
import resource
from collections import Counter

import chronosage
import pandas as pd
import pytest
import zstandard
from support import run, story, table

FRAME = story()
CSV = FRAME.to_csv(index=False)
TIMES = pd.to_datetime(FRAME.date)


def fitted(tmp_path, *inputs, **options):
    run("fit", *inputs, "-k", 2, "--period", "year", "-o", tmp_path / "m.model", **options)
    return run("documents", tmp_path / "m.model", "--format", "csv").stdout


@pytest.fixture(scope="module")
def expected(model):
    return run("documents", model, "--format", "csv").stdout


def dated(pattern):
    return FRAME.assign(date=TIMES.dt.strftime(pattern)).to_csv(index=False)


TEXTS = {
    "semicolons.csv": FRAME.to_csv(index=False, sep=";"),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t"),
    "bars.txt": FRAME.to_csv(index=False, sep="|"),
    "windows.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "mac.csv": CSV.replace("\n", "\r"),
    "declared.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "title.csv": "Our texts, 1990 to 1999\n,,\n\n" + CSV,
    "blank.csv": CSV.replace("\nd5,", "\n\n,,\nd5,") + ",,\n\n",
    "header.csv": FRAME[["text", "id", "date"]].to_csv(index=False, header=[" TEXT ", "Id", "Publication Date"]),
    "index.csv": FRAME.to_csv(),
    "markup.csv": FRAME.assign(text="<p class='x'>" + FRAME.text + "<br>&nbsp;https://x.org/farm</p>").to_csv(
        index=False
    ),
    "capitals.csv": FRAME.assign(text=FRAME.text.str.upper()).to_csv(index=False),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "array.json": FRAME.to_json(orient="records", indent=2),
    "day-first.csv": dated("%d.%m.%Y"),
    "month-first.csv": dated("%m/%d/%Y 23:59"),
    "names.csv": dated("%B %d, %Y"),
    "mail.csv": dated("%a, %d %b %Y 23:59:00 -1100"),
    "years.csv": dated("%Y.0"),
    "compact.csv": dated("%Y%m%d"),
    "quarters.csv": FRAME.assign(date=TIMES.dt.to_period("Q")).to_csv(index=False),
    "seconds.csv": FRAME.assign(date=[int(time.timestamp()) for time in TIMES]).to_csv(index=False),
    "milliseconds.json": FRAME.assign(date=[int(1000 * time.timestamp()) for time in TIMES]).to_json(orient="records"),
}
BYTES = {name: text.encode() for name, text in TEXTS.items()} | {
    "unicode.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV[:999].encode()) + gzip.compress(CSV[999:].encode()),
    "packed.jsonl.zst": zstandard.compress(TEXTS["lines.jsonl"].encode()),
    "days.parquet": FRAME.assign(date=TIMES.dt.date).to_parquet(),
    "nanoseconds.parquet": FRAME.assign(date=TIMES.astype("M8[ns]")).to_parquet(compression="zstd"),
}


@pytest.mark.parametrize("name", BYTES)
def test_a_file_saved_another_way(name, tmp_path, expected):
    (tmp_path / name).write_bytes(BYTES[name])
    assert fitted(tmp_path, tmp_path / name) == expected


@pytest.mark.parametrize("name", ["book.xlsx", "book.ods"])
def test_a_workbook_with_notes_and_date_cells(name, tmp_path, expected):
    with pd.ExcelWriter(tmp_path / name) as book:
        pd.DataFrame({"Notes": ["see the next sheet"]}).to_excel(book, sheet_name="About", index=False)
        FRAME.assign(date=TIMES).to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert fitted(tmp_path, tmp_path / name) == expected


def test_standard_input_and_several_files(tmp_path, expected):
    FRAME[100:].to_parquet(tmp_path / "rest.parquet")
    assert fitted(tmp_path, "-", tmp_path / "rest.parquet", input=FRAME[:100].to_csv(index=False).encode()) == expected


def test_an_encoding_is_asked_for_and_then_used(tmp_path, expected):
    (path := tmp_path / "old.csv").write_bytes(CSV.encode("windows-1252"))
    assert "--encoding" in run("fit", path, "--dry-run", status=1).stderr
    assert fitted(tmp_path, path, "--encoding", "windows-1252") == expected


@pytest.mark.parametrize("name", ["{year}/{row:02}x.txt", "{year}-01-01 n{row}.txt", "n{row}.txt"])
def test_a_folder_of_texts(name, tmp_path, expected):
    folder, names = tmp_path / "texts", [name.format(year=date[:4], row=row) for row, date in enumerate(FRAME.date)]
    for file, text in zip(names, FRAME.text, strict=True):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")
    if "year" not in name:
        FRAME.assign(Filename=names).drop(columns="text")[::-1].to_csv(folder / "metadata.csv", index=False)

    def without_ids(lines):
        return [line.split(",")[2:] for line in lines.splitlines()]

    assert without_ids(fitted(tmp_path, folder)) == without_ids(expected)


def test_a_bag_of_words(tmp_path, expected):
    bags = [Counter(text.lower().translate({ord(sign): "" for sign in '",.'}).split()) for text in FRAME.text]
    words = sorted(set().union(*bags))
    entries = [
        f"{row} {words.index(word) + 1} {count}" for row, bag in enumerate(bags, 1) for word, count in bag.items()
    ]
    (path := tmp_path / "docword.story.txt").write_text(
        "\n".join(map(str, [len(bags), len(words), len(entries), *entries]))
    )
    (tmp_path / "vocab.story.txt").write_text("\n".join(words), encoding="utf-8")
    FRAME[["id", "date"]].to_csv(tmp_path / "dates.csv", index=False)
    assert fitted(tmp_path, path, "--metadata", tmp_path / "dates.csv") == expected
    path.write_text(path.read_text().rpartition("\n")[0])
    assert "cut short" in run("fit", path, "--model", "lda", "--dry-run", status=1).stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("date,text\n2001,war\n2001-02-30,tax\n", ["row 2", "2001-02-30", "--skip-bad-dates"]),
        ("date,text\n01/02/2001,war\n03/04/2001,tax\n", ["ambiguous", "--date-format day-first"]),
        ("date,text\n13/02/01,war\n", ["two-digit year"]),
        ("date,text\n2001,war\n2002,tax,more\n", ["row 2", "3 cells"]),
        ('date,text\n2001,"war\n2002,tax\n', ["row 1", "never closed"]),
        ("when,what\n2001,war\n", ['"when", "what"', "--text"]),
        ("date,body,content\n2001,war,tax\n", ['"body", "content"', "--text"]),
        ("text\nwar\n", ["--date"]),
        ('{"date":2001,"text":"war"}\n{"date":\n', ["row 2", "JSON"]),
        ('{"date":2001,"text":"war","x":' + "[" * 9999 + "]" * 9999 + "}\n", ["nested"]),
        ("", ["empty"]),
    ],
    ids=range(11),
)
def test_bad_input_is_named_and_spares_the_model(content, words, model, tmp_path):
    (path := tmp_path / "bad.txt").write_text(content)
    (target := tmp_path / "m.model").write_bytes(model.read_bytes())
    message = run("fit", path, "-o", target, status=1).stderr
    assert all(word in message for word in ["bad.txt", *words]), message
    assert target.read_bytes() == model.read_bytes()


def test_bad_dates_can_be_kept_and_are_counted(tmp_path):
    (path := tmp_path / "t.csv").write_text("date,text\n2001,war\nsoon,tax\n2002,war\n")
    assert "1 with no date; 1 of them unreadable" in run("fit", path, "--skip-bad-dates", "-o", tmp_path / "m").stderr
    assert table("documents", tmp_path / "m").period.fillna("").tolist() == ["2001", "", "2002"]


def test_years_are_too_coarse_for_months(tmp_path):
    (path := tmp_path / "t.csv").write_text("date,text\n2001,war\n")
    assert "coarser than --period month" in run("fit", path, "--period", "month", "--dry-run", status=1).stderr


def test_spans_start_at_since_and_rows_outside_keep_their_place(clean, tmp_path):
    run("fit", clean, "--since", "1993-02-03", "--until", 1994, "--period", "200d", "-o", tmp_path / "m")
    assert table("periods", tmp_path / "m").period[:2].tolist() == ["1993-02-03", "1993-08-22"]
    assert table("documents", tmp_path / "m", "--top", 1).id.tolist() == FRAME.id.tolist()


def test_an_endless_record_is_refused_under_a_memory_cap(tmp_path):
    (path := tmp_path / "long.csv.gz").write_bytes(
        gzip.compress(b"date,text\n2001,") + gzip.compress(b"war " * 2**22) * 100
    )
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))}
    assert "limit of 64 MB" in run("fit", path, "--dry-run", "--threads", 2, status=1, **capped).stderr


def vocabulary(tmp_path, texts, *options):
    (path := tmp_path / "t.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    notes = run("fit", path, "--model", "lda", "-k", 1, *options, "-o", tmp_path / "m").stderr
    return set(table("topics", tmp_path / "m", "--top", 999).word), notes


@pytest.mark.parametrize(
    ("language", "text", "kept", "dropped"),
    [
        (
            "German",
            "Die Regierung hat den Haushalt und die Steuer für das Jahr mit der Mehrheit beschlossen.",
            "steuer",
            "die",
        ),
        ("French", "Le gouvernement a voté le budget de l'État et les impôts pour la fin de l’année.", "état", "les"),
        ("Japanese", "政府は今年の予算を決定しました。これは経済のための重要な政策です。", "経済", "これ"),
        ("Chinese", "我们的政府决定了今年的预算，这是一个重要的经济政策。", "经济", "的"),
        ("Thai", "รัฐบาลได้ประกาศนโยบายเศรษฐกิจและการศึกษาของประเทศในปีนี้", "เศรษฐกิจ", "และ"),
    ],
)
def test_the_language_is_identified(language, text, kept, dropped, tmp_path):
    words, notes = vocabulary(tmp_path, [text] * 5)
    assert f"Language: {language}" in notes
    assert kept in words
    assert dropped not in words


def test_stems_show_as_their_commonest_word(tmp_path):
    assert vocabulary(tmp_path, ["economies economy economy taxes"], "--stem")[0] == {"economy", "taxes"}


def test_phrases_are_joined_in_new_text_too(tmp_path):
    words, _ = vocabulary(
        tmp_path, [f"Climate change: {text}" for text in FRAME.text[:40]] + list(FRAME.text), "--phrases"
    )
    assert {word for word in words if "_" in word} == {"climate_change"}
    (new := tmp_path / "new.csv").write_text("text\nClimate change\nclimate\n")
    assert table("infer", tmp_path / "m", new).topic.notna().tolist() == [True, False]


def test_split_texts_are_rows_again_in_the_tables(tmp_path):
    books = FRAME.groupby(FRAME.date.str[:4]).text.agg(" ".join).reset_index()
    books.to_csv(path := tmp_path / "books.csv", index=False)
    assert "passages" in run("fit", path, "-k", 2, "--passage-words", 14, "-o", tmp_path / "m").stderr
    rows, inferred = table("documents", tmp_path / "m"), table("infer", tmp_path / "m", path)
    assert rows.row.unique().tolist() == list(range(1, 11))
    assert rows.share.tolist() == pytest.approx(inferred.share.tolist(), abs=0.01)
    assert rows[rows.topic == 0].share.mean() == pytest.approx(0.65, abs=0.05)


def test_a_mangled_bag_of_words_is_read_or_refused(tmp_path):
    draw, path = random.Random(1), tmp_path / "docword.x.txt"
    (tmp_path / "vocab.x.txt").write_text("war\ntax\nfarm\n")
    pieces = ["0", "1", "2", "3", "4", "-1", "1.5", "x", "", "\n", "\r", " ", "99999999", str(2**64 - 1), str(2**64)]
    outcomes = Counter()
    for _ in range(int(os.environ.get("PROPTEST_CASES", 300))):
        parts = re.split(r"(\s)", "3\n3\n4\n1 1 2\n1 3 1\n2 2 1\n3 1 5\n")
        for _ in range(draw.randint(1, 3)):
            parts[draw.randrange(len(parts))] = draw.choice(pieces)
        path.write_text("".join(parts))
        try:
            tokens = chronosage.LDA(1, sweeps=1, n_jobs=1).fit(path).info()["tokens"]
        except chronosage.InputError:
            outcomes["refused"] += 1
        else:
            assert tokens == sum(map(int, path.read_text().split()[5::3]))
            outcomes["read"] += 1
    assert len(outcomes) == 2
