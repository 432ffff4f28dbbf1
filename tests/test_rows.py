"""No row is lost or invented: quotations, headers, sheets and folders."""

import json
import zipfile

import chronosage
import openpyxl
import pandas as pd
import pytest
from support import BODY, CASES, periods, read, refusal, run, save, story

FRAME = story(60)
YEARS = FRAME.date.str[:4].tolist()


def test_a_quotation_does_not_join_rows(tmp_path):
    assert periods(read(CASES / "open-quote.tsv")) == [str(year) for year in range(2000, 2006)]
    late = (
        "date\ttext\n" + f"2000\t{BODY}\n" * 20_000 + '2001\t"Open\n2002\tferry\n2003\tshut"\n2004\t"Again\n2005\tx y\n'
    )
    assert periods(read(save(tmp_path, "late.tsv", late)))[-5:] == ["2001", "2002", "2003", "2004", "2005"]
    commas = 'date,text\n2001,"Open ports\n2002,ferry\n2003,said the mayor"\n'
    assert periods(read(save(tmp_path, "commas.csv", commas))) == ["2001", "2002", "2003"]


@pytest.mark.parametrize("cell", ["Dear sir\nthe ferry sank", "Dear sir\nwell{} the ferry sank", "a\n\n2001{}b\nc"])
@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_a_real_cell_of_several_lines_is_one_row(cell, delimiter, tmp_path):
    frame = pd.DataFrame({"date": [2001, 2002], "text": [cell.format(delimiter), BODY]})
    assert periods(read(save(tmp_path, "t.txt", frame.to_csv(index=False, sep=delimiter)))) == ["2001", "2002"]


@pytest.mark.parametrize(
    "content",
    [
        "lang,type,text\nen,post,ferry late\nid,comment,kapal feri\nen,post,ferry sank\n",
        "kind,unit,text\nreview,year,ferry late\ntitle,date,ferry again\npost,id,ferry sank\n",
        "Title,Ferry study\nDate,2024\nid,kind,text\n1,a,ferry late\n2,b,ferry again\n3,c,ferry sank\n",
        "Ferry study, first wave\nwho,kind,said\nAnn,a,ferry late\nBo,b,ferry again\nCy,c,ferry sank\n",
    ],
)
def test_the_header_is_not_a_row_that_happens_to_have_usual_names(content, tmp_path):
    model = read(save(tmp_path, "t.csv", content), chronosage.LDA)
    assert model.info()["documents"] == 3
    assert model.vocabulary_[0] == "ferry"


def test_a_table_without_a_header_is_refused(tmp_path):
    assert "--text" in refusal(save(tmp_path, "t.csv", f"2001,{BODY}\n2002,{BODY}\n"))
    assert "header" in refusal(save(tmp_path, "u.csv", f"Ann,2001-03-04,{BODY}\nBo,2002-03-04,{BODY}\n"))


def test_more_headings_are_not_texts(tmp_path):
    survey = read(CASES / "survey.csv")
    assert (periods(survey), sorted(survey.vocabulary_)) == (["2020", "2021"], ["boats", "cheaper", "tickets"])
    two_rows = (
        "StartDate,EndDate,Q7\nStart Date,End Date,What would you change?\n2020-01-05,2020-01-05,more boats now\n"
    )
    assert read(save(tmp_path, "t.csv", two_rows)).vocabulary_ == ["boats"]
    joined = read(save(tmp_path, "joined.csv", FRAME.to_csv(index=False) * 2))
    assert periods(joined) == YEARS * 2
    assert "repeat the header" in joined.summary_[-1]


def test_rows_of_another_width():
    assert periods(read(CASES / "trailing-tab.txt")) == ["2001", "2002", "2003"]
    message = refusal(CASES / "extra-cell.csv")
    assert 'row 2: line 3 has 6 cells but the header has 5: the extra cell "e2"' in message
    assert "quotation" not in message


def workbook(path, hidden=(), **sheets):
    with pd.ExcelWriter(path) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name.removeprefix("y"), index=False)
            if name in hidden:
                book.sheets[name].sheet_state = "hidden"
    return path


@pytest.mark.parametrize("name", ["book.xlsx", "book.ods"])
def test_sheets_of_one_shape_are_all_read(name, tmp_path):
    notes = pd.DataFrame({"variable": ["id"], "description": ["the number of a letter"]})
    model = read(workbook(tmp_path / name, Notes=notes, A=FRAME[:30], B=FRAME[30:][["text", "date"]]))
    assert periods(model) == YEARS
    assert model.summary_[-1].endswith('Sheets read: "A", "B"; not read: "Notes"')
    undated = workbook(tmp_path / name, y2019=FRAME[:2][["text"]], y2020=FRAME[2:3][["text"]])
    assert periods(read(undated)) == ["2019", "2019", "2020"]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    shown = pd.DataFrame({"When": ["2001-03-04"], "Letter": [BODY]})
    path = workbook(tmp_path / "book.xlsx", hidden=["old"], Letters=shown, old=FRAME)
    assert periods(read(path)) == ["2001"]
    assert periods(read(path, sheet="old")) == YEARS


def test_sheets_that_differ_or_overlap_are_asked_about(tmp_path):
    other = FRAME[30:].rename(columns={"text": "comment"})
    assert '"A", "B"; choose with --sheet' in refusal(workbook(tmp_path / "a.xlsx", A=FRAME[:30], B=other))
    assert "--sheet" in refusal(workbook(tmp_path / "b.xlsx", All=FRAME, Early=FRAME[:30]))


def test_an_error_names_its_sheet(tmp_path):
    path = workbook(tmp_path / "book.xlsx", A=FRAME[:30], B=FRAME[30:].replace({FRAME.date[31]: "soon"}))
    assert 'book.xlsx, sheet "B", row 2: the date "soon"' in refusal(path)


def test_a_merged_text_is_one_text(tmp_path):
    book = openpyxl.Workbook()
    for row in [["date", "text"], [2001, "ferry"], [2002, None]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx").info()["tokens"] == 1


@pytest.mark.parametrize("delimiter", ["\t", ";"])
def test_tables_named_as_text_files_are_tables(delimiter, tmp_path):
    parts = {"export_2001.txt": FRAME[:30], "export_2011.txt": FRAME[30:]}
    paths = [save(tmp_path, name, part.to_csv(index=False, sep=delimiter)) for name, part in parts.items()]
    assert periods(read(tmp_path)) == periods(read(paths)) == YEARS


def test_prose_with_commas_is_no_table(tmp_path):
    save(tmp_path, "1901.txt", "Date, place and hour\nare still open, he said.\nWe sail, if we can, at noon, or not.\n")
    save(tmp_path, "1902.txt", "[Applause] We sail.\n")
    assert periods(read(tmp_path)) == ["1901", "1902"]


def test_working_folders_and_our_own_files_are_left_out(tmp_path):
    for year in (1901, 1902, 1903):
        save(tmp_path, f"texts/{year}.txt", BODY)
    save(tmp_path, "texts/_temporary/0/1904.txt", BODY)
    folder = tmp_path / "texts"
    for _ in range(2):
        notes = run("fit", folder, "-o", folder / "m.model", "--report", folder / "report.html").stderr
        run("topics", folder / "m.model", "-o", folder / "topics.csv")
    assert "Rows:     3\n" in notes
    assert "Not read: 4 other files or folders" in notes


def test_a_folder_that_is_mostly_not_read_is_refused(tmp_path):
    save(tmp_path, "1901.txt", BODY)
    save(tmp_path, "1901.pdf", "%PDF-")
    assert periods(read(tmp_path)) == ["1901"]
    for name in ("1902.pdf", "1903.pdf"):
        save(tmp_path, name, "%PDF-")
    assert "pdftotext" in refusal(tmp_path)


def test_the_parts_of_a_table_are_read_by_the_same_columns(tmp_path):
    for part, body in enumerate([BODY, ""]):
        row = {"title": "Port news today", "selftext": body, "year": 2001}
        save(tmp_path, f"part-{part}.jsonl", json.dumps(row))
    with zipfile.ZipFile(tmp_path / "copy.zip", "w") as archive:
        archive.write(tmp_path / "part-0.jsonl", "part-0.jsonl")
    model = read(tmp_path)
    assert (model.info()["documents"], set(model.vocabulary_)) == (2, set(BODY.split()))
