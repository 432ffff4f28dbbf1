// A topic: its share, its eras with their periods, and its changes.

/** So many periods in a row with nothing to show take one line. */
const LONG_SILENCE = 4;

/**
 * @param {number} number
 * @param {TopicPart} within
 */
function topicView(number, within) {
  const topic = topics[number];
  const neighbours = [number > 0 && link(["topic", number - 1], {}, "Previous"), topics[number + 1] && link(["topic", number + 1], {}, "Next")];
  const lasting = topic.lasting.map(([word, weight]) => wordLink([number, null, word], within, { style: `font-size:${1 + 0.8 * weight}rem` }));
  const flag = data.flags[number] && ` Take care: ${data.flags[number]}.`;
  const stability = data.stability[number];
  const found = typeof stability === "number" && ` Its stability is ${Math.round(100 * stability)}%: that share of the runs found it.`;
  const view = [
    plain("div.bar.crumbs", link(["topics"], { class: "note" }, "← All topics"), plain("div.choices", neighbours)),
    plain("h1", plain("span.number", number), " ", own(topic.name)),
    plain("p.lead", `This topic is ${percent(topic.size)} of the text.`, periods.length > 1 && highestShare(topic), found, flag),
    listOf("div.lasting", words[topic.lasting[0]?.[0]], lasting),
  ];
  if (!dated) return view;
  const tools = downloads(`topic ${number} ${topic.name} share`, within.chart, shareRows(number));
  const share = section("Share over time", "The band is a 95% interval.", tools, chart(within.chart, "large"));
  return [view, erasSection(number, within), share, changesSection(within)];
}

/** @param {Topic} topic */
function highestShare({ share, peak }) {
  const highest = share[peak] ?? 0;
  const opening = share.some((other) => (other ?? 0) > highest) ? "Apart from periods with little text, its" : "Its";
  return [` ${opening} share is highest in `, when(peak), `, at ${percent(highest)}.`];
}

/**
 * @param {number} number
 * @param {TopicPart} within
 */
function erasSection(number, within) {
  const rows = () => [
    ["topic", "period", "rank", "word", "count"],
    ...within.lists.flatMap((list, at) =>
      list.map((word, rank) => [number, periods[at].label, rank + 1, words[word], expand(within.uses[word]).counts[at]]),
    ),
  ];
  const items = within.eras.map((era, at) => [absence((within.eras[at - 1]?.last ?? -1) + 1, era.first), eraItem(number, era, within)]);
  const ending = absence((within.eras.at(-1)?.last ?? -1) + 1, periods.length);
  const note =
    "The topic's life, cut where its words turned. Open an era for the words that mark each period, with their counts; " +
    "the arrow keys move among them.";
  const tools = downloads(`topic ${number} ${topics[number].name} timeline`, within.figure, rows);
  return section("Eras", note, tools, plain("div.eras", plain("div.tracer"), items, ending));
}

/**
 * @param {number} start
 * @param {number} end
 */
function absence(start, end) {
  const hasText = periods.slice(start, end).some((period) => period.tokens > 0);
  return hasText && plain("div.absence", plain("span.when", years(start, end - 1)), plain("small", "Absent, or only in scraps."));
}

/**
 * @param {number} number
 * @param {Era} era
 * @param {TopicPart} within
 */
function eraItem(number, era, within) {
  const evidence = era.evidence !== null && plain("small", `turn, evidence ${whole(era.evidence)}`);
  const marking = listOf("span.words", era.words[0], era.words.map(own));
  const summary = plain("summary", plain("span.when", years(era.first, era.last)), marking, evidence);
  const rows = [];
  for (let at = era.first; at <= era.last; at++) {
    let end = at;
    while (end <= era.last && within.lists[end].length === 0) end++;
    const isSilent = end - at >= LONG_SILENCE;
    const silence = plain("small.words", plain("span", "Nothing stands out in ", years(at, Math.max(at, end - 1)), "."));
    rows.push(isSilent ? plain("li", plain("span.when", "…"), plain("span"), silence) : periodRow(number, at, within));
    if (isSilent) at = end - 1;
  }
  const longest = Math.min(16, Math.max(...periods.map((period) => period.label.length)));
  const list = element("ol.timeline", { style: `--label:${longest + 1}ch` }, rows);
  list.addEventListener("keydown", moveAmongLinks);
  list.querySelector("a")?.setAttribute("tabindex", "0");
  return element("details.era", { id: `era-${era.first}` }, summary, list);
}

/**
 * @param {number} number
 * @param {number} at
 * @param {TopicPart} within
 */
function periodRow(number, at, within) {
  const width = within.marks[at] && Math.max(3, 22 * Math.sqrt(within.marks[at] / Math.max(...within.marks)));
  const dot = element("i", { style: `width:${width}px;height:${width}px` });
  const mark = element("span.mark", { title: "A larger dot means that the period stands out more" }, dot);
  const list = within.lists[at].map((word) => {
    const count = plain("small", whole(expand(within.uses[word]).counts[at]));
    return wordLink([number, at, word], within, { tabindex: -1 }, count);
  });
  const label = passagesAt(within, [number, at, null]).length
    ? link(place(number, at, null), { class: "when", tabindex: -1 }, own(periods[at].label))
    : plain("span.when", own(periods[at].label));
  const empty = list.length === 0 && plain("small", periods[at].tokens ? "Nothing stands out." : "No text.");
  const marking = listOf("span.words", words[within.lists[at][0]], list, empty);
  return element("li", { "data-period": at }, label, mark, marking, plain("span.count"));
}

/**
 * A list of periods is one stop for the Tab key, so that none is far away.
 * @param {KeyboardEvent} event
 */
function moveAmongLinks(event) {
  const list = /** @type {HTMLElement} */ (event.currentTarget);
  const links = [...list.querySelectorAll("a")].filter((one) => !one.closest(".passages"));
  const here = links.findIndex((one) => one === event.target);
  const firsts = links.filter((one, at) => one.closest("li") !== links[at - 1]?.closest("li"));
  const row = firsts.findLastIndex((one) => links.indexOf(one) <= here);
  /** @type {Record<string, HTMLAnchorElement | undefined>} */
  const targets = {
    ArrowRight: links[here + 1],
    ArrowLeft: links[here - 1],
    ArrowDown: firsts[row + 1],
    ArrowUp: firsts[row - 1],
    Home: firsts[0],
    End: firsts.at(-1),
  };
  const next = targets[event.key];
  if (here < 0 || !next || event.altKey || event.metaKey) return;
  event.preventDefault();
  for (const one of links) one.tabIndex = one === next ? 0 : -1;
  next.focus();
}

/**
 * Shows a word's uses in every period of the topic.
 * @param {number} number
 * @param {TopicPart} within
 * @param {number | null} word
 */
function trace(number, within, word) {
  const tracer = main.querySelector(".tracer");
  if (!tracer) return;
  const found = word !== null && within.uses[word] ? { spelled: words[word], ...expand(within.uses[word]) } : null;
  for (const node of main.querySelectorAll("a")) node.classList.toggle("traced", node.dataset.word === String(word));
  for (const cell of main.querySelectorAll("li[data-period] > .count")) {
    cell.textContent = String(Math.round(found?.counts[Number(cell.parentElement?.dataset.period)] ?? 0) || "");
  }
  const hint = plain("small.hint", "Point at a word, or move to it, to trace it through every period.");
  const heading = found && [plain("b", own(found.spelled)), plain("small", ` ${counted(found.total, "use")} in this topic, as counted`)];
  tracer.replaceChildren(plain("div", heading ?? hint), found ? strip(found.counts, topics[number].sizes) : "");
}
