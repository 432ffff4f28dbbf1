// The text in each period, and the words that mark it in all topics.

function periodRows() {
  const rows = periods.map((period) => [period.label, period.documents, period.tokens, period.words.join(" ")]);
  return [["period", "documents", "tokens", "words"], ...rows];
}

/** @param {Parts["periods"]} within */
function periodsView(within) {
  const note = periods.some((period) => period.thin) && "A dot marks a period with little text. Other charts draw it faintly where it is uncertain.";
  const items = periods.map((period, at) => period.documents > 0 && periodItem(at, within));
  const list = plain("ol.periods", items);
  list.addEventListener("keydown", moveAmongLinks);
  list.querySelector("a")?.setAttribute("tabindex", "0");
  return [
    plain("h1", "Periods"),
    plain("p.lead", "Some words mark a period in every topic alike, such as its events and its turns of phrase."),
    section("Documents in each period", note, downloads("documents by period", within.chart, periodRows), chart(within.chart, "large")),
    section("Words of each period", "The arrow keys move among them.", null, list),
  ];
}

/**
 * @param {number} at
 * @param {Parts["periods"]} within
 */
function periodItem(at, within) {
  const { label, documents, tokens, thin } = periods[at];
  const links = within.lists[at].map((target) => {
    const word = words[target[2] ?? 0];
    const parts = passagesAt(within, target).length ? ["periods", target[0], label, word] : ["search", word];
    return word === HIDDEN ? plain("small", HIDDEN) : link(parts, { tabindex: -1 }, own(word));
  });
  const size = plain("small", `${counted(documents, "document")}, ${counted(tokens, "token")}${thin ? "; thin" : ""}`);
  const marking = listOf("span.words", periods[at].words[0], links);
  return element("li", { "data-period": at }, plain("span.when", own(label)), marking, size);
}
