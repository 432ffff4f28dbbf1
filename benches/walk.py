"""Walks all of a report in a browser: every link must lead somewhere, and every figure must be a table's."""

from __future__ import annotations

import base64
import gzip
import io
import json
import re
from collections import Counter
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import pandas as pd

if TYPE_CHECKING:
    import chronosage
    from playwright.sync_api import Page

#: Gives the page `visit(hash)`, which waits for the view, and `saved(button)`, which gives a download's text.
HELPERS = """() => {
  const main = document.querySelector("main");
  window.visit = async (hash) => {
    const changes = { childList: true, subtree: true };
    const drawn = new Promise((resolve) => new MutationObserver(resolve).observe(main, changes));
    location.hash = hash;
    await drawn;
  };
  window.saved = (button) => {
    let blob;
    const { createObjectURL } = URL, { click } = HTMLAnchorElement.prototype;
    URL.createObjectURL = (made) => ((blob = made), "");
    HTMLAnchorElement.prototype.click = () => {};
    button.click();
    URL.createObjectURL = createObjectURL;
    HTMLAnchorElement.prototype.click = click;
    return blob.text();
  };
}"""
#: What a view says and saves, and where its links lead.
READ = """async (hash) => {
  await visit(hash);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const read = async (node) => [node.textContent, await saved(node.querySelector("[aria-label$=CSV]"))];
  const share = all("section").filter((section) => section.querySelector("h2").textContent === "Share over time");
  return {
    lead: all(".lead")[0].textContent,
    sentences: all(".sentence").map((node) => node.textContent),
    quoted: all(".finding blockquote").length,
    share: await Promise.all(share.map(read)),
    cards: await Promise.all(all(".change").map(read)),
    rows: all(".changes tbody tr").map((row) => [...row.cells].map((cell) => cell.textContent)),
    searches: all("main a[href^='#/search']").map((one) => one.hash),
    links: [...new Set(all("main a").map((one) => one.hash).filter((one) => one.split("/").length > 4))],
  };
}"""
FOLLOW = """async (hash) => {
  await visit(hash);
  return document.querySelectorAll(".passages blockquote").length;
}"""
#: The heading of each card of the first result.
SEARCH = """async (hash) => {
  await visit(hash);
  const result = document.querySelector("section");
  const ends = (heading) => [heading.firstChild.textContent, heading.lastChild.textContent];
  const headings = [...result.querySelectorAll(".card h3")].map(ends);
  const strips = result.querySelectorAll(".strip").length;
  return [result.querySelector("h2").textContent, headings, strips, result.textContent];
}"""


def report_parts(html: str) -> dict[str, Any]:
    """The data of a report, by part."""
    packed = re.findall(r'id="part-([\w-]+)">([^<]*)<', html)
    return {name: json.loads(gzip.decompress(base64.b64decode(letters))) for name, letters in packed}


def passages_behind(link: str, parts: dict[str, Any], places: dict[str, dict[str, int]]) -> int:
    view, topic, period, word = map(unquote, link.split("/")[1:])
    key = f"{topic} {places['periods'].get(period, '')} {places['words'].get(word, '')}"
    return len(parts[view if view == "periods" else f"topic-{topic}"]["passages"]["places"].get(key, ()))


def number(text: str) -> float:
    return float(re.sub(r"[^\d.]", "", text))


def is_shown(stated: str, exact: float) -> bool:
    """Whether a figure is the exact one, to the digits that it has."""
    decimals = len(re.sub(r"\D", "", stated.partition(".")[2]))
    return abs(number(stated) - exact) <= 0.5 * 10**-decimals + 1e-3 * exact


def frame(csv: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(csv), dtype={"period": str, "word": str}, keep_default_na=False, na_values="")


def check_card(text: str, csv: str, changes: pd.DataFrame) -> None:
    rows = frame(csv).set_index("period")
    change = changes.loc[rows.topic.iloc[0], rows.word.iloc[0]]
    pattern = r"Moves in (?:the )?(\S+), and peaks in (?:the )?(\S+) at (\S+)× its lowest rate\. (\S+) use"
    onset, peak, size, total = re.findall(pattern, text)[0]
    assert (onset, peak) == (change.onset, change.peak), text
    assert rows.rate[peak] == rows.rate.max(), text
    assert is_shown(size, change["size"]), text
    assert is_shown(size, rows.rate.max() / rows.rate.min()), text
    assert is_shown(total, change["count"]), text
    assert is_shown(total, rows["count"].sum()), text


def check_share(lead: str, csv: str, trends: pd.DataFrame) -> None:
    saved, shares = frame(csv).set_index("period").share, trends.set_index("period").share
    peak, share = re.findall(r"highest in (?:the )?(\S+), at (\S+)%", lead)[0]
    assert (saved - shares).abs().max() < 1e-3
    assert is_shown(share, 100 * shares[peak]), lead
    assert "little text" in lead or saved[peak] == saved.max(), lead


def check_search(page: Page, address: str, model: chronosage.ChronoSAGE, changes: pd.DataFrame) -> None:
    word, (overall, *cards), strips, text = page.evaluate(SEARCH, address)
    assert strips == 1 + len(cards) > 1, word
    assert number(overall[1]) == model.word(word, top=1).overall_count.sum(), word
    for topic, total in cards:
        assert is_shown(total, model.word(word, topic=int(topic.split()[0]))["count"].sum()), word
    assert text.count("A real ") == (changes.index.get_level_values("word") == word).sum(), word


def walk(page: Page, model: chronosage.ChronoSAGE, searches: int) -> Counter[str]:
    """Returns how many things were checked.

    Every link is looked up in the data, and three of each view are followed too. `searches` is about how many of the
    linked and the changed words are searched for.
    """
    page.wait_for_selector("h1")
    page.evaluate(HELPERS)
    parts = report_parts(page.content())
    lists = {"periods": model.periods_, "words": model.vocabulary_}
    places = {kind: {name: at for at, name in enumerate(names)} for kind, names in lists.items()}
    changes = model.changes()
    changes = changes[changes.explained_by.isna()].set_index(["topic", "word"])
    checked: Counter[str] = Counter()
    sought = {f"#/search/{word}" for _, word in changes.index}
    for topic in ["periods", "", *range(model.n_topics_)]:
        view = page.evaluate(READ, f"#/{topic}" if isinstance(topic, str) else f"#/topic/{topic}")
        passages = {link: passages_behind(link, parts, places) for link in view["links"]}
        assert all(passages.values()), topic
        for link in view["links"][:: 1 + len(passages) // 3]:
            assert page.evaluate(FOLLOW, link) == passages[link], link
        page.evaluate("visit('#/methods')")
        for text, csv in view["cards"]:
            check_card(text, csv, changes)
        for _, csv in view["share"]:
            check_share(view["lead"], csv, model.trends(topic))
        for word, _, onset, peak, size, total, _ in view["rows"]:
            change = changes.loc[topic, word]
            assert (onset, peak) == (change.onset, change.peak), word
            assert is_shown(size, change["size"]), word
            assert is_shown(total, change["count"]), word
        if topic == "":
            assert view["sentences"] == model.story().query("kind != 'nothing'").text.tolist()
            assert view["quoted"] == len(view["sentences"])
        elif topic != "periods":
            checked["changes"] += len(view["cards"]) + len(view["rows"])
        sought.update(view["searches"])
        checked["links to passages"] += len(passages)
        checked["passages"] += sum(passages.values())
        checked["links to a course instead"] += len(view["searches"]) * (topic != "")
    assert checked["changes"] == len(changes)
    for address in sorted(sought)[:: 1 + len(sought) // searches]:
        check_search(page, address, model, changes)
        checked["searches"] += 1
    return checked
