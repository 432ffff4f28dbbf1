"""The report, in a real browser."""

import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from support import require, run, story

ATTACK = "</script><img/src=x/onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    require(program := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a file offline. Any error, dialog or other request fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(path):
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, faults.append)
        page.on(
            "request",
            lambda request: request.url.startswith((path.as_uri(), "blob:", "data:")) or faults.append(request),
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def report(model, clean):
    run("report", model, "--texts", clean, "-o", path := model.with_suffix(".html"))
    return path


def test_from_the_overview_to_a_passage_and_back(visit, report):
    page = visit(report)
    page.locator(".topic-card h3 a").nth(1).click()
    word = page.locator("li[data-period='9'] a[data-word]", has_text="internet")
    word.hover()
    expect(page.locator(".tracer b")).to_have_text("internet")
    word.click()
    expect(page.locator(".passages mark").first).to_have_text("internet")
    row = story().set_index("id").loc[page.locator(".passages footer bdi").first.inner_text()]
    assert page.locator(".passages blockquote div").first.inner_text() == row.text
    assert row.date.startswith("1999")
    page.reload()
    expect(page.locator(".passages footer").first).to_contain_text(row.date)
    page.go_back()
    expect(page.locator(".passages")).to_have_count(0)
    page.go_back()
    expect(page.locator(".topic-card")).to_have_count(2)


def test_search_by_keyboard(visit, report):
    page = visit(report)
    page.get_by_role("searchbox").press_sequentially("TELEG")
    expect(page.locator("h2")).to_have_text(["telegraph"])
    expect(page.locator(".card")).to_contain_text("A real fall")
    page.locator(".card h3 a").press("Enter")
    expect(page.locator(".change")).to_have_count(2)


def test_charts_and_their_data_can_be_saved(visit, report, model):
    page = visit(report)
    page.locator(".topic-card h3 a").first.click()
    saved = {}
    for kind in ("SVG", "CSV"):
        with page.expect_download() as download:
            page.get_by_label(f"Save topic-0-share as {kind}").click()
        saved[kind] = download.value.path()
    assert saved["SVG"].read_text() == run("plot", model, "--topic", 0).stdout.strip()
    assert pd.read_csv(saved["CSV"]).period.tolist() == list(range(1990, 2000))


def test_markup_is_shown_as_text(visit, tmp_path):
    frame = story(900)
    frame = frame.assign(
        text=frame.text.str.replace("internet", f" {ATTACK} "), id=ATTACK, date=frame.date.str[:4] + ATTACK
    )
    frame.to_csv(texts := tmp_path / "t.csv", index=False)
    (names := tmp_path / "names.txt").write_text(f"{ATTACK}\n'\"><svg onload=alert(1)>")
    run("fit", texts, "-k", 2, "--tokenized", "--period", "label", "-o", tmp_path / "m")
    run("report", tmp_path / "m", "--texts", texts, "--names", names, "--title", ATTACK, "-o", tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    expect(page.locator("h1")).to_have_text(ATTACK)
    page.locator(".change h3 a", has_text=ATTACK).click()
    for part in ("blockquote div", "blockquote footer", "h3"):
        expect(page.locator(f".passages {part}").first).to_contain_text(ATTACK)
    expect(page.locator("img")).to_have_count(0)
    assert ATTACK in "".join(
        ElementTree.fromstring(run("plot", tmp_path / "m", "--topic", 0, "--names", names).stdout).itertext()
    )


@pytest.mark.parametrize(
    ("dates", "options"),
    [
        (None, ["--model", "lda"]),
        (None, ["--model", "naive-bayes"]),
        ("2001", []),
        ("many", ["--period", "label", "-k", 300, "--sweeps", 5]),
    ],
)
def test_every_view_fits_a_phone(dates, options, visit, tmp_path):
    frame = story(700).assign(date=[row // 2 for row in range(700)] if dates == "many" else dates).dropna(axis=1)
    frame.to_csv(tmp_path / "t.csv", index=False)
    run("fit", tmp_path / "t.csv", *options, "-o", tmp_path / "m", "--report", tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    page.set_viewport_size({"width": 360, "height": 700})
    for view, heading in [
        ("topic/1", "1 "),
        ("search/w", "“w”"),
        ("methods", "Methods"),
        ("periods", "Periods" if dates else "Topics"),
        ("by/peak", "Topics"),
    ]:
        page.evaluate(f"location.hash = '#/{view}'")
        expect(page.locator("h1")).to_contain_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert not any(word in page.content().partition("<script")[0] for word in ("NaN", "undefined"))


def test_passages_need_the_fitted_texts(model, tmp_path):
    frame = story()
    run("report", model, "-o", tmp_path / "r.html")
    assert frame.text[0][4:30] not in (tmp_path / "r.html").read_text(encoding="utf-8")
    for other in (frame[1:], frame[::-1], frame.assign(date="1990")):
        other.to_csv(tmp_path / "t.csv", index=False)
        assert (
            "not the texts"
            in run("report", model, "--texts", tmp_path / "t.csv", "-o", tmp_path / "r.html", status=1).stderr
        )
