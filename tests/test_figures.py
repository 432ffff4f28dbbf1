"""Figures as files."""

import struct
from xml.etree import ElementTree

import chronosage
import pytest
from support import run, save, story


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(("name", "start"), [("f.pdf", b"%PDF-"), ("f.PNG", b"\x89PNG"), ("f.svg", b"<svg ")])
def test_a_file_is_what_its_name_says_and_replaces_only_a_figure(name, start, model, tmp_path):
    for _ in range(2):
        run("plot", model, "--topic", 0, "-o", tmp_path / name)
    written = (tmp_path / name).read_bytes()
    assert written.startswith(start)
    chronosage.load(model).plot(topic=0).save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == written
    assert "not replaced" in run("plot", model, "-o", save(tmp_path, name, start + b" my thesis"), status=2).stderr


def test_a_png_is_fine_enough_to_print_and_a_pdf_has_its_font(model, tmp_path):
    for name in ("f.png", "f.pdf"):
        run("plot", model, "--topic", 0, "-o", tmp_path / name)
    assert struct.unpack(">I", (tmp_path / "f.png").read_bytes()[16:20])[0] > 2000
    assert b"/FontFile" in (tmp_path / "f.pdf").read_bytes()
    assert "use .svg, .pdf or .png" in run("plot", model, "-o", tmp_path / "f.jpg", status=2).stderr


def test_topics_and_words_share_a_chart_over_the_chosen_periods(model):
    svg = run("plot", model, "--topic", "0,1", "--since", 1993, "--until", 1996).stdout
    assert [text[:7] for text in texts(svg) if text.startswith("topic")] == ["topic 0", "topic 1"]
    assert [text for text in texts(svg) if text.startswith("19")] == ["1993", "1994", "1995", "1996"]
    assert chronosage.load(model).plot(topic=[0, 1], since=1993, until=1996).svg == svg.strip()
    for options in ([], ["--topic", 1]):
        shown = texts(run("plot", model, "--word", "telegraph", "--word", "internet", *options).stdout)
        assert {"telegraph", "internet"} <= set(shown)
    assert "several topics" in run("plot", model, "changes", "--topic", "0,1", status=2).stderr


def test_the_timeline_draws_every_word_of_its_table():
    rows = story(600)
    rows["text"] += [
        " ".join(["", *(f"extraordinarilylong{letter}" for letter in "abcdefghij")]) * (row > 500) for row in range(600)
    ]
    model = chronosage.ChronoSAGE(1, period="year", keep_copies=True, verbose=False).fit(rows)
    drawn = " ".join(texts(model.plot("timeline", topic=0).svg))
    listed = model.timeline().word.value_counts()
    assert len(listed) >= 10
    assert all(drawn.count(word) >= count for word, count in listed.items())
