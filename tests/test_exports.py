"""Nested JSON, bibliographies, archives and partitioned folders; and the formats that are only named."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import resource
import tarfile
import zipfile
from collections import Counter

import chronosage
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pytest
from support import BODY, CASES, periods, read, refusal, run, save, story

FRAME = story(60)
YEARS = FRAME.date.str[:4].tolist()
RECORDS = FRAME.to_dict("records")


@pytest.fixture(scope="module")
def is_the_story():
    expected = read(FRAME)
    return lambda model: (periods(model), model.components_.tolist()) == (YEARS, expected.components_.tolist())


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_the_samples():
    assert (
        set(read(CASES / "nested.json").vocabulary_) == set(read(CASES / "tagged.ris").vocabulary_) == set(BODY.split())
    )
    chat = read(CASES / "chat.json")
    assert (periods(chat), set(chat.vocabulary_)) == (["2020", "2021"], {"strike", *BODY.split()})


JSON = {
    "wrapped": json.dumps({"title": "Our letters", "count": 60, "data": {"items": RECORDS}}, indent=1),
    "beside short lists": json.dumps({"users": [{"name": "Ann Lee"}], "message": "all well", "rows": RECORDS}),
    "pages": "\n".join(json.dumps({"meta": {"page": at}, "data": RECORDS[at : at + 20]}) for at in (0, 20, 40)),
    "lists in lists": json.dumps({"chats": {"list": [{"messages": RECORDS[:9]}, {"messages": RECORDS[9:]}]}}),
    "dated outside": json.dumps([{"date": row["date"], "posts": [{"body": row["text"]}]} for row in RECORDS]),
    "within fields": json.dumps(
        [{"content": {"rendered": row["text"]}, "at": {"$date": row["date"]}} for row in RECORDS]
    ),
    "keyed": FRAME.set_index("id").to_json(orient="index"),
    "by column": FRAME.to_json(),
    "split": FRAME.to_json(orient="split"),
    "beside its authors": json.dumps({"data": RECORDS, "users": [{"description": BODY}] * 40}),
    "columns as lists": json.dumps(FRAME.to_dict("list")),
    "one after another": "".join(json.dumps(row, indent=1) for row in RECORDS),
    "not a number": json.dumps([row | {"score": float("nan"), "range": [-1e999]} for row in RECORDS]),
    "not a number in lines": "\n".join(json.dumps(row | {"score": float("nan")}) for row in RECORDS),
    "assigned": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": row} for row in RECORDS]),
}


@pytest.mark.parametrize("name", JSON)
def test_records_are_found_in_json(name, tmp_path, is_the_story):
    assert is_the_story(read(save(tmp_path, "export.json", JSON[name])))


def test_a_path_chooses_among_lists_and_fields(tmp_path, is_the_story):
    rows = [{"text": "other words", "post": {"body": row["text"], "at": row["date"]}} for row in RECORDS]
    path = save(tmp_path, "t.json", json.dumps({"drafts": RECORDS[:50], "sent": {"mail": rows}}))
    assert '"drafts", "sent.mail"; give the path' in refusal(path)
    model = read(path, text="sent.mail.post.body", date="sent.mail.post.at")
    assert is_the_story(model)
    assert model.infer(path).period.tolist() == YEARS
    nested = save(tmp_path, "t.parquet", pd.DataFrame(rows))
    assert is_the_story(read(nested, text="post.body", date="post.at"))


def test_one_object_with_its_own_text_is_one_document(tmp_path):
    article = {"date": "2001", "text": BODY, "comments": [{"text": "a comment of some length"}] * 9}
    assert set(read(save(tmp_path, "t.json", json.dumps(article))).vocabulary_) == set(BODY.split())


@pytest.mark.parametrize("name", ["wrapped", "not a number", "one after another"])
def test_json_that_is_cut_short_is_refused(name, tmp_path):
    assert "cut short" in refusal(save(tmp_path, "t.json", JSON[name][:-2]))


def wrapped(text, indent):
    return text.replace(", ", ",\n" + indent)


TAGGED = {
    "a.ris": "Provider: Example\r\n\r\n"
    + "".join(
        f"TY  - JOUR\r\nAU  - Doe, J.\r\nAU  - Roe, R.\r\nT1  - Port study\r\nN2  - {wrapped(row['text'], '')}\r\n"
        f"PY  - {row['date'][:4]}///\r\nDA  - 2024/05/01\r\nER  -\r\n\r\n"
        for row in RECORDS
    ),
    "savedrecs.txt": "\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\n"
    + "".join(
        f"PT J\nAU Doe, J\n   Roe, R\nTI Port study\nAB {wrapped(row['text'], '   ')}\nPD MAR 15\n"
        f"PY {row['date'][:4]}\nUT WOS:{row['id']}\nDA 2024-05-01\nER\n\n"
        for row in RECORDS
    )
    + "EF",
    "pubmed.nbib": "".join(
        f"\nPMID- {at}\nOWN - NLM\nLR  - 20240501\nDP  - {row['date'][:4]} Jan-Feb\nTI  - Port study\n"
        f"AB  - {wrapped(row['text'], '      ')}\nCI  - Copyright Example Press\nPT  - Journal Article\n"
        for at, row in enumerate(RECORDS)
    ),
}


@pytest.mark.parametrize("name", TAGGED)
def test_bibliographies(name, tmp_path, is_the_story):
    path = save(tmp_path, name, TAGGED[name])
    assert is_the_story(read(path, period="year"))
    assert "port" in read(path, text=["title", "abstract"]).vocabulary_
    pasted = TAGGED[name].replace("\r", "").replace("\n", "\r").replace("- ", "–\u00a0")
    save(tmp_path, "more" + name, pasted)
    assert periods(read(tmp_path, period="year")) == YEARS * 2


def test_a_bibliography_without_abstracts_has_titles_and_any_tag_is_a_column(tmp_path):
    path = save(tmp_path, "t.ris", "TY  - BOOK\nTI  - Port study\nPY  - 2001\nDA  - 2001/03/04/\nJO  - Sea\nER  - \n")
    model = read(path, group="JO", period="day")
    assert (model.vocabulary_, periods(model), model.info()["groups"]) == (["port", "study"], ["2001-03-04"], 1)


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_a_partitioned_folder(ending, tmp_path, is_the_story):
    for year, part in FRAME.groupby(YEARS):
        save(tmp_path, f"year={year}/part-0.{ending}", part[["id", "text"]])
        save(tmp_path, f"year={year}/part-1.{ending}", part[["id", "text"]][:0] if year < "1995" else b"")
        save(tmp_path, f"year={year}/.part-0.{ending}.crc", b"crc")
    save(tmp_path, "_SUCCESS", b"")
    save(tmp_path, f"_temporary/0/part-9.{ending}", FRAME)
    assert is_the_story(read(tmp_path))
    assert periods(read(tmp_path / "year=1993")) == ["1993"] * 6


def test_partitions_by_month_make_one_date(tmp_path):
    for name in [
        "year=2021/month=3/by=A%20B",
        "year=2021/month=11/by=C",
        "year=__HIVE_DEFAULT_PARTITION__/month=1/by=C",
    ]:
        save(tmp_path, f"{name}/part-0.parquet", FRAME[["text"]][:1])
    model = read(tmp_path, period="month", id="by")
    assert (periods(model), model.documents().id[0]) == (["2021-03", "2021-11", ""], "A B")


def test_a_hugging_face_folder(tmp_path, is_the_story):
    for name in ("README.md", "LICENSE.txt", "dataset_infos.json", ".gitattributes"):
        save(tmp_path, name, '{"description": "Letters of a farm"}')
    save(tmp_path, "data/train-00000-of-00002.parquet", FRAME[:30])
    save(tmp_path, "data/train-00001-of-00002.parquet", FRAME[30:])
    assert is_the_story(read(tmp_path))


def test_a_slack_export(tmp_path, is_the_story):
    save(tmp_path, "users.json", json.dumps([{"profile": {"title": "Harbour master"}, "updated": 1_700_000_000}]))
    save(tmp_path, "channels.json", json.dumps([{"purpose": {"value": "All about ports"}, "created": 1_500_000_000}]))
    save(tmp_path, "general/1999-01-01.json", json.dumps(RECORDS))
    assert is_the_story(read(tmp_path))


def test_zip_archives(tmp_path, is_the_story):
    texts = {f"letters/{row['date'][:4]}/n{at}.txt": row["text"] for at, row in enumerate(RECORDS)}
    junk = {"__MACOSX/letters/._n0.txt": b"\0\5", "letters/.DS_Store": b"\0", "letters/1990/": ""}
    model = read(save(tmp_path, "texts.zip", zipped(junk | texts)))
    assert is_the_story(model)
    assert model.documents().id[0] == "1990/n0.txt"
    tables = zipped({"a.csv.gz": gzip.compress(FRAME[:30].to_csv().encode()), "b.parquet": FRAME[30:].to_parquet()})
    assert is_the_story(read(save(tmp_path, "tables.zip", tables)))
    assert "Rows:     60\n" in run("fit", "-", "--dry-run", input=tables).stdout
    table = FRAME.assign(file=[f"n{at}.txt" for at in range(60)])[["file", "date"]].to_csv(index=False)
    flat = {f"n{at}.txt": row["text"] for at, row in enumerate(RECORDS)} | {"metadata.csv": table}
    assert is_the_story(read(save(tmp_path, "flat.zip", zipped(flat))))
    assert "bad.zip/a.csv, row 1" in refusal(save(tmp_path, "bad.zip", zipped({"a.csv": "date,text\nsoon,war\n"})))


def tarred():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.add(CASES / "zotero.csv", "zotero.csv")
    return packed.getvalue()


def feather():
    pa.feather.write_feather(FRAME, packed := io.BytesIO())
    return packed.getvalue()


def locked_zip():
    packed = bytearray(zipped({"a.csv": "date,text\n2001,war\n"}))
    packed[6] |= 1
    packed[packed.index(b"PK\1\2") + 8] |= 1
    return bytes(packed)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), ["Word", "plain text"]),
        (b"%PDF-1.7\n", ["PDF", "pdftotext"]),
        (bz2.compress(b"date,text\n"), ["bzip2 -dc"]),
        (lzma.compress(b"date,text\n"), ["xz -dc"]),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16le"), ["password", "save a copy"]),
        (locked_zip(), ["password"]),
        (b"@article{doe2001,\n  title = {Ports},\n}\n", ["BibTeX", "RIS"]),
        (tarred(), ["tar archive", "unpack"]),
        (feather(), ["Feather", "to_parquet"]),
    ],
    ids=range(9),
)
def test_other_formats_are_named_with_the_way_to_convert_them(content, words, tmp_path):
    message = refusal(save(tmp_path, "upload", content))
    assert all(word in message for word in words), message


@pytest.mark.parametrize("start", [b"TY  - JOUR\nAB  - ", b'[{"date": 2001, "text": "', b'{"rows": [{"text": "'])
def test_endless_records_are_refused_under_a_memory_cap(start, tmp_path):
    filler = b"war " * 2**22 if b"{" in start else b"war war\n" * 2**21
    path = save(tmp_path, "long.gz", gzip.compress(start) + gzip.compress(filler) * 100)
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))}
    assert "limit of" in run("fit", path, "--dry-run", "--threads", 2, status=1, **capped).stderr


def test_an_endless_text_in_an_archive_is_refused(tmp_path):
    assert "limit of 64 MB" in refusal(save(tmp_path, "long.zip", zipped({"2001.txt": b"war war\n" * 9_000_000})))


def in_zone():
    frame = FRAME[:3].assign(date=pd.to_datetime(FRAME.date[:3]).dt.tz_localize("Europe/Berlin"))
    return frame.assign(month=pd.Period("2001-03"), post=[{"by": "Ann"}] * 3).to_parquet(compression=None)


def stored():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a/year=2001/b.csv", "text\nwar tax\n")
        archive.writestr("a/year=2002/c.json", '{"text": "war"}')
    return packed.getvalue()


SEEDS = {name: text[:700].encode() for name, text in TAGGED.items()} | {
    "chat.json": (CASES / "chat.json").read_bytes(),
    "cut.json": (CASES / "truncated.json").read_bytes(),
    "frame.json": FRAME[:3].to_json().encode(),
    "quote.tsv": (CASES / "open-quote.tsv").read_bytes(),
    "survey.csv": (CASES / "survey.csv").read_bytes(),
    "n.csv": 'year,text\n2001/02,RT @a: gov¬\t© 2005 B.V. bit.ly/x\n"2,019",ΛΙΜΑΝΙ צה״ל İ\'ı [No abstract]\n'.encode(),
    "texts.zip": stored(),
    "zone.parquet": in_zone(),
}


@pytest.mark.parametrize("name", SEEDS)
def test_a_mangled_file_is_read_or_refused(name, tmp_path):
    draw, outcomes = random.Random(1), Counter()
    pieces = [*(sign.encode() for sign in '\n\r\t",:[]{}-.0 9é\0'), b"\xff", b"NaN", b"ER  -\n", b"TY  - ", b""]
    for _ in range(int(os.environ.get("PROPTEST_CASES", 150))):
        content = bytearray(SEEDS[name])
        for _ in range(draw.randint(1, 3)):
            at, other = draw.randrange(len(content)), draw.randrange(len(content))
            piece = draw.choice([*pieces, content[other : other + draw.randint(1, 30)], draw.randbytes(1)])
            content[at : at + draw.choice([0, 1, len(piece), len(piece)])] = piece
        try:
            read(save(tmp_path, name, bytes(content)), n_jobs=1, iterations=1)
        except (chronosage.InputError, OSError):
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
    assert len(outcomes) == 2
