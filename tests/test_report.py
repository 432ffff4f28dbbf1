"""The report, in a real browser."""

import json
import shlex
import shutil
import socket
from xml.etree import ElementTree

import chronosage
import pandas as pd
import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect, sync_playwright
from support import ROOT, outlets, planted, require, run, save, story
from walk import report_parts, walk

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
    page.locator(".era summary").last.click()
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
    expect(page.locator(".card").last).to_contain_text("A real fall")
    page.locator(".card h3 a").press("Enter")
    expect(page.locator(".change")).to_have_count(2)


def test_charts_and_their_data_can_be_saved(visit, report, model):
    page = visit(report)
    page.locator(".topic-card h3 a").first.click()
    saved = {}
    for kind in ("SVG", "CSV"):
        with page.expect_download() as download:
            page.get_by_label(f"-share as {kind}").click()
        assert download.value.suggested_filename.startswith("topic-0-")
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
    assert frame.text[0][4:30] not in json.dumps(report_parts((tmp_path / "r.html").read_text(encoding="utf-8")))
    for other in (frame[1:], frame[::-1], frame.assign(date="1990")):
        other.to_csv(tmp_path / "t.csv", index=False)
        assert (
            "not the texts"
            in run("report", model, "--texts", tmp_path / "t.csv", "-o", tmp_path / "r.html", status=1).stderr
        )


@pytest.fixture(scope="module")
def speeches(tmp_path_factory):
    rows = pd.read_json(ROOT / "examples/sotu.jsonl.gz", lines=True, dtype=False)[::4]
    model = chronosage.ChronoSAGE(8, stem=True, sweeps=60, verbose=False).fit(rows)
    model.report(path := tmp_path_factory.mktemp("speeches") / "report.html", texts=rows)
    return model, path


@pytest.mark.parametrize("corpus", ["speeches", "planted", "months"])
def test_every_link_leads_somewhere_and_every_figure_is_a_tables(corpus, speeches, visit, tmp_path):
    model, path = speeches
    if corpus != "speeches":
        rows = planted() if corpus == "planted" else story(1500)
        kind, period = (chronosage.LDA, "year") if corpus == "planted" else (chronosage.ChronoSAGE, "month")
        model = kind(3, period=period, sweeps=60, verbose=False).fit(rows)
        model.report(path := tmp_path / "r.html", texts=rows)
    checked = walk(visit(path), model, searches=40)
    assert checked["changes"] >= 2
    assert checked["passages"] >= 2 * checked["links to passages"] > 100
    # A toy topic has fewer words than it shows, and no passage for the rest.
    assert corpus != "speeches" or checked["links to a course instead"] <= 0.02 * checked["links to passages"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("TAXES", ["tax"]), ("United States", ["united", "states"]), ("“nation’s”", ["nation"]), ("greater", ["greater"])],
)
def test_search_folds_a_query_as_the_model_does(typed, found, speeches, visit):
    model, path = speeches
    page = visit(path)
    page.get_by_role("searchbox").fill(typed)
    for at, word in enumerate(found):
        expect(page.locator("h2").nth(at)).to_have_text(model.word(word).word[0])
    assert page.locator("section").first.locator(".strip").count() >= 2


def test_going_back_finds_the_scroll_the_opened_table_and_the_focus(speeches, visit):
    page = visit(speeches[1])
    topic = speeches[0].changes().topic.mode()[0]
    page.locator(f".topic-card h3 a[href='#/topic/{topic}']").click()
    page.locator("#more-changes summary").click()
    word = page.locator(".changes a").last
    word.click()
    expect(page.locator(".passages")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".passages")).to_have_count(0)
    expect(word).to_be_focused()
    scroll = page.evaluate("scrollY")
    page.evaluate("location.hash = '#/methods'")
    expect(page.locator("h1")).to_have_text("Methods")
    page.go_back()
    expect(word).to_be_focused()
    assert page.evaluate("scrollY") == scroll > 500


def test_a_late_period_is_a_few_keys_away(speeches, visit):
    page = visit(speeches[1])
    page.locator(".topic-card h3 a").first.click()
    page.locator(".era summary").last.press("Enter")
    for key in ("Tab", "End", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".era").last.locator("li:has(a)").last.locator(".passages")).to_be_focused()


def test_a_word_that_lands_under_a_still_pointer_is_not_traced(speeches, visit):
    page = visit(speeches[1])
    page.locator(".topic-card h3 a").first.click()
    page.locator(".era summary").first.click()
    chosen, other = page.locator(".lasting a").first, page.locator(".lasting a").last
    other.hover()
    chosen.press("Enter")
    page.mouse.wheel(0, 8)
    page.wait_for_function("scrollY > 0")
    page.wait_for_timeout(300)
    expect(page.locator(".tracer b")).to_have_text(chosen.inner_text())


def test_on_a_small_phone_passages_open_in_sight_and_no_table_is_cut(speeches, visit):
    page = visit(speeches[1])
    page.set_viewport_size({"width": 360, "height": 640})
    topic = speeches[0].changes().topic.mode()[0]
    page.locator(f".topic-card h3 a[href='#/topic/{topic}']").click()
    for summary in page.locator("summary").all():
        summary.click()
    for links in (".lasting a", ".timeline a[data-word]", ".change h3 a", ".changes a"):
        page.locator(links).last.click()
        expect(page.locator(".passages h3")).to_contain_text(page.locator(f"{links} bdi").last.inner_text())
        expect(page.locator(".passages blockquote").first).to_be_in_viewport(ratio=0.9)
    assert page.locator(".scroll").evaluate("table => table.scrollWidth <= table.clientWidth")


def test_without_texts_no_rare_word_and_no_own_stop_word_is_passed_on(tmp_path):
    frame = story()
    frame.loc[:3, "text"] += " smithson" * 30
    frame.loc[4:9, "text"] += " jonesby hartwell" * 10
    texts = save(tmp_path, "t.csv", frame)
    for stop in (["--extra-stop-words", "jonesby"], ["--stop-words", save(tmp_path, "stop.txt", "the\njonesby\n")]):
        run("fit", texts, "-k", 3, *stop, "-o", tmp_path / "m", "--report", tmp_path / "quoted.html")
        run("report", tmp_path / "m", "-o", tmp_path / "safe.html")
        quoted, safe = (
            json.dumps(report_parts((tmp_path / f"{name}.html").read_text())) for name in ("quoted", "safe")
        )
        assert [word in quoted for word in ("smithson", "jonesby", "hartwell")] == [True, True, True]
        assert [word in safe for word in ("smithson", "jonesby", "hartwell")] == [False, False, True]


def test_the_command_in_the_methods_builds_the_same_model(tmp_path):
    frame = story(60)
    for row in frame.itertuples():
        save(tmp_path, f"all my/letters/{row.id}.txt", row.text)
    save(tmp_path, "lists/dates.csv", frame.assign(file=frame.id + ".txt")[["file", "date"]])
    options = [tmp_path / "all my/letters", "--metadata", tmp_path / "lists/dates.csv", "--extra-stop-words", "barn"]
    run("fit", *options, "-o", tmp_path / "m", "--report", tmp_path / "r.html")
    command = report_parts((tmp_path / "r.html").read_text())["home"]["command"]
    assert tmp_path.name not in command
    run(*shlex.split(command)[1:], cwd=tmp_path)
    assert run("trends", tmp_path / "topics.model").stdout == run("trends", tmp_path / "m").stdout
    run("report", tmp_path / "m", "-o", tmp_path / "r.html")
    assert "TEXTS --metadata METADATA" in report_parts((tmp_path / "r.html").read_text())["home"]["command"]


def test_the_main_path_and_downloads_in_firefox(report, model, tmp_path):
    require(program := shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    preferences = {
        "browser.download.dir": str(tmp_path),
        "browser.download.folderList": 2,
        "network.dns.disabled": True,
    }
    firefox = Marionette(port=port, bin=program, headless=True, prefs=preferences, gecko_log=str(tmp_path / "log"))

    def find(selector):
        return Wait(firefox, 20).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, selector))

    try:
        firefox.start_session()
        firefox.navigate(report.as_uri())
        assert "internet" in find(".sentence")[0].text
        find(".topic-card h3 a")[1].click()
        find(".era summary")[-1].click()
        find("li[data-period='9'] a[data-word]")[0].click()
        assert find(".passages mark")[0].text == "internet"
        firefox.go_back()
        Wait(firefox, 20).until(lambda _: not firefox.find_elements(By.CSS_SELECTOR, ".passages"))
        find("[aria-label$='share as CSV']")[0].click()
        find("[aria-label$='share as SVG']")[0].click()
        Wait(firefox, 20).until(
            lambda _: sum(path.stat().st_size > 0 for path in tmp_path.glob("topic-1-*.??[vg]")) == 2
        )
    finally:
        firefox.cleanup()
    assert next(tmp_path.glob("*.svg")).read_text() == run("plot", model, "--topic", 1).stdout.strip()
    assert len(pd.read_csv(next(tmp_path.glob("*.csv")))) == 10


def test_two_levels_are_compared(visit, tmp_path):
    frame = outlets()
    frame.loc[frame.index % 10 == 0, "outlet"] = ATTACK
    model = chronosage.ChronoSAGE(3, period="year", by="outlet").fit(frame)
    model.report(tmp_path / "levels.html", texts=frame)
    page = visit(tmp_path / "levels.html")
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("First level").select_option("Post")
    expect(page.locator("h3.side0")).to_have_text("Post")
    expect(page.locator(".sides > div").first.locator("tr", has_text="maize")).to_contain_text("× more")

    card = page.locator(".level-card").first
    expect(card.locator("h3 .number")).to_have_text(str(model.word("rocket").topic[0]))
    post, times = (card.locator(f"path.{kind}").first.bounding_box() for kind in ("line", "second"))
    assert post["y"] < times["y"]
    with page.expect_download() as saved:
        page.get_by_label("Save distance as CSV").click()
    distances = model.distance(levels=["Post", "Times"], overall=True).distance
    assert pd.read_csv(saved.value.path()).distance.tolist() == pytest.approx(distances.tolist(), rel=1e-3)

    page.get_by_label("Second level").select_option(ATTACK)
    page.reload()
    expect(page.locator("h3.side1")).to_have_text(ATTACK)
