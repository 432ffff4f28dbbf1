"""Dates are read as they were meant, or asked about."""

import datetime
import decimal

import chronosage
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from support import BODY, CASES, periods, read, refusal, run, save

MONTHS = [f"{2020 + month // 12}-{month % 12 + 1:02}" for month in range(36)]
DAYS = [f"{MONTHS[row % 36]}-{row % 28 + 1:02}" for row in range(4000)]


def dated(dates):
    return pd.DataFrame({"date": dates, "text": f"{BODY} {BODY}"})


@pytest.mark.parametrize(
    "stray", ["1970-01-01", "1900-01-01", "9999-12-31", "0", "0000-00-00", "2202-03-04", "1021-03-04"]
)
def test_a_stray_date_is_named_and_counts_as_undated(stray, tmp_path):
    path = save(tmp_path, "t.csv", dated([*DAYS[:16], stray, *DAYS[16:]]))
    model = read(path)
    assert model.periods_ == MONTHS
    assert periods(model)[15:18] == [MONTHS[15], "", MONTHS[16]]
    assert f'"{stray}" in row 17' in model.summary_[-1]
    assert model.infer(path).period.fillna("").tolist() == periods(model)
    model.report(texts=path)


def test_the_year_of_day_zero_is_stray_among_years():
    assert read(dated([1900, 1970, *list(range(2000, 2020)) * 45]), period="year").periods_[0] == "2000"


def test_zero_among_seconds_is_stray_and_a_bound_takes_it_in():
    seconds = dated([0, *(int(time.timestamp()) for time in pd.to_datetime(DAYS))])
    assert read(seconds).periods_ == MONTHS
    assert read(seconds, since=1970, period="year").periods_[0] == "1970"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("comma-years.csv", ["2019", "2020", "2021"]),
        ("weekdays.csv", ["2011", "2016"]),
        ("journal-dates.csv", ["2015", "2016", "2014"]),
    ],
)
def test_dates_as_programs_and_journals_write_them(name, expected):
    assert periods(read(CASES / name)) == expected


def test_two_digit_years_are_not_in_the_future():
    assert "--date-format" in refusal(CASES / "two-digit-years.csv")
    model = read(CASES / "two-digit-years.csv", date_format="%d/%m/%y", period="year")
    assert periods(model) == model.infer(CASES / "two-digit-years.csv").period.tolist() == ["1945", "1965", "1975"]


@pytest.mark.parametrize(
    ("dates", "options", "expected"),
    [
        (["2001/02", "2002/03"], {}, ["2001", "2002"]),
        (["FY2011-12", "2012-13", "2014"], {}, ["2011", "2012", "2014"]),
        (["2001-02", "2001-03", "2002-03"], {"period": "month"}, ["2001-02", "2001-03", "2002-03"]),
        (["2021-W10", "2021-W12"], {"date_format": "%Y-W%V", "period": "week"}, ["2021-W10", "2021-W12"]),
        (["190304", "190412"], {"date_format": "%y%m%d", "period": "month"}, ["2019-03", "2019-04"]),
        (["190304", "190412"], {"date_format": "%Y%m", "period": "month"}, ["1903-04", "1904-12"]),
        ([f"2001{month:02}" for month in range(1, 7)], {"period": "year"}, ["2001"] * 6),
        (["2.019", "2 020", "2'021"], {}, ["2019", "2020", "2021"]),
        (["lunes, 3 de enero de 2011", "sabato 4 giugno 2011"], {"period": "month"}, ["2011-01", "2011-06"]),
        (["2015 Dec-2016 Jan", "Fall 2017"], {}, ["2015", "2017"]),
    ],
)
def test_forms_that_only_the_column_settles(dates, options, expected):
    model = read(dated(dates), **options)
    assert periods(model) == expected
    assert model.infer(dated(dates[:1])).period.tolist() == expected[:1]


def test_six_digits_that_could_be_days_are_asked_about():
    assert "%y%m%d" in refusal(dated(["190304", "190412"]))
    assert "%y%m%d" in refusal(dated(["190304", "190425"]), skip_bad_dates=True)


def test_each_file_has_its_own_order_of_day_and_month(tmp_path):
    british = save(tmp_path, "uk.csv", dated(["13/01/2020", "03/04/2020"]))
    american = save(tmp_path, "us.csv", dated(["01/13/2020", "03/04/2020"]))
    unclear = save(tmp_path, "other.csv", dated(["05/06/2020"]))
    model = read([british, american], period="month")
    assert (
        periods(model)
        == model.infer([british, american]).period.tolist()
        == ["2020-01", "2020-04", "2020-01", "2020-03"]
    )
    model = read([unclear, british], period="month")
    assert periods(model) == model.infer([unclear, british]).period.tolist() == ["2020-06", "2020-01", "2020-04"]
    assert "other.csv, row 1" in refusal([british, american, unclear])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["export_2024/1990-speech.txt", "export_2024/1991-speech.txt"], ["1990", "1991"]),
        (["case_1037_2011.txt", "case_1998_2012.txt", "case_4038_2012.txt"], ["2011", "2012", "2012"]),
        (["case_1037_2011.txt", "case_1038_2012.txt"], ["2011", "2012"]),
        (["2010/hr1200.txt", "2011/hr1541.txt", "2011/review-of-1950.txt"], ["2010", "2011", "2011"]),
        (["2019/0001.txt", "2020/1987.txt"], ["2019", "2020"]),
        ([f"{year}.txt" for year in range(1990, 2000)], [str(year) for year in range(1990, 2000)]),
    ],
)
def test_a_files_own_year_comes_first(names, expected, tmp_path):
    for name in names:
        save(tmp_path, name, BODY)
    assert periods(read(tmp_path, period="year")) == expected


def test_numbered_files_are_asked_about(tmp_path):
    for number in range(1001, 1400):
        save(tmp_path, f"{number}.txt", BODY)
    assert "--metadata" in refusal(tmp_path)
    assert read(tmp_path, chronosage.LDA).periods_ == []
    assert read(tmp_path, date_format="%Y").periods_[0] == "1000s"


def test_the_cells_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    rows = [(datetime.date(1861, 3, 4), "war"), (datetime.date(1899, 12, 5), "tax"), (None, "#REF!"), (None, "tax")]
    for row in [("date", "text"), *rows, ("#N/A", "war")]:
        book.active.append(row)
    book.active.merge_cells("A3:A5")
    book.save(tmp_path / "book.xlsx")
    model = read(tmp_path / "book.xlsx", period="month")
    assert (periods(model), sorted(model.vocabulary_)) == (["1861-03", *["1899-12"] * 3, ""], ["tax", "war"])


def test_merged_dates_in_an_open_document(tmp_path):
    frame = pd.DataFrame({"date": [2001, 2001, 2002], "id": [1, 2, 3], "text": BODY}).set_index(["date", "id"])
    frame.to_excel(tmp_path / "book.ods", startrow=2)
    assert periods(read(tmp_path / "book.ods")) == ["2001", "2001", "2002"]


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "W", "W-WED", "D", "h"])
def test_parquet_periods_are_those_of_pandas(frequency, tmp_path):
    column = pd.Series(pd.to_datetime(["1965-03-04", "2020-01-01", "2020-12-31"])).dt.to_period(frequency)
    unit = {"Y": "year", "Q": "quarter", "M": "month"}.get(frequency[0], "2d")
    found = periods(read(save(tmp_path, "t.parquet", dated(column)), period=unit))
    assert found == periods(read(dated(column.dt.start_time), period=unit))


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "+05:30"])
@pytest.mark.parametrize("writer", ["pandas", "polars"])
def test_parquet_moments_have_the_day_of_their_zone(zone, writer, tmp_path):
    frame = dated(pd.to_datetime(["2020-01-01 00:00", "2021-12-31 23:30"]).tz_localize(zone))
    if writer == "pandas":
        frame.to_parquet(tmp_path / "t.parquet")
    elif "/" in zone:
        pl.from_pandas(frame).write_parquet(tmp_path / "t.parquet")
    else:
        pa.parquet.write_table(pa.Table.from_pandas(frame).replace_schema_metadata(), tmp_path / "t.parquet")
    assert periods(read(tmp_path / "t.parquet", period="year")) == ["2020", "2021"]


def test_parquet_decimals_are_plain_numbers(tmp_path):
    frame = dated([decimal.Decimal(2001)]).assign(id=decimal.Decimal(10))
    rows = read(save(tmp_path, "t.parquet", frame)).documents()
    assert (rows.id[0], rows.period[0]) == ("10", "2001")


@pytest.mark.parametrize(
    "labels", [["before", "after"], ["January", "February", "April"], ["Q4 2020", "Q1 2021"], ["Pre", "Post"]]
)
def test_labels_are_in_their_true_order(labels):
    assert read(dated(labels[::-1]), period="label").periods_ == labels


def test_other_labels_are_asked_about_or_ordered_by_the_user(tmp_path):
    order = ["Truman", "Eisenhower", "Kennedy"]
    frame = dated([*order[::-1], "TRUMAN"])
    assert "--period-order" in refusal(frame, period="label")
    assert '"Kennedy"' in refusal(frame, period="label", period_order=order[:2])
    summary = run(
        "fit", save(tmp_path, "t.csv", frame), "--period", "label", "--period-order", ",".join(order), "--dry-run"
    )
    assert "3 by label, Truman to Kennedy" in summary.stdout
    ordered = dated(pd.Categorical(order[::-1], [*order, "Johnson"], ordered=True))
    for source in (
        ordered,
        pa.Table.from_pandas(ordered),
        pl.DataFrame(ordered.to_dict("list")).cast({"date": pl.Enum(order)}),
    ):
        model = read(source, period="label")
        assert (model.periods_, model.infer(frame).period.tolist()) == (order, [*order[::-1], "Truman"])
