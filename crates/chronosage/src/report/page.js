"use strict";
// Lays out the views. Users' text only ever becomes text nodes; the SVG strings were escaped when they were drawn.

const data = JSON.parse(document.getElementById("data").textContent);
const { topics, periods, words, info } = data;
const main = document.querySelector("main");
const searchBox = document.querySelector("input");
const dated = periods.length > 0;
const ARROWS = { rise: "↗", fall: "↘", peak: "∧", dip: "∨" };

// Elements and text

function element(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") node.addEventListener(key, value);
    else if (value !== false) node.setAttribute(key, value);
  }
  for (const child of children.flat(9)) if (child || child === 0) node.append(child);
  return node;
}

const plain = (name, ...children) => element(name, null, ...children);
const own = (text) => plain("bdi", text);
/** A list of words runs the way its first word does. */
const listOf = (name, first, ...children) => element(name, { dir: /^[\u0590-\u08ff]/.test(first) && "rtl" }, ...children);
const when = (at) => [/^\d+0s$/.test(periods[at].label) && "the ", own(periods[at].label)];
const whole = (number) => Math.round(number).toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share < 0.001 ? 2 : 1)}%`;
const times = (size) => `${size >= 100 ? "over 100" : size >= 10 ? Math.round(size) : size.toFixed(1)}×`;
const between = (items, separator) => items.flatMap((item, at) => (at ? [separator, item] : [item]));
const link = (parts, attributes, ...children) =>
  element("a", { href: "#/" + parts.map(encodeURIComponent).join("/"), ...attributes }, ...children);
const topicLink = (topic) => link(["topic", topic], {}, plain("span.number", topic), " ", own(topics[topic].name));
const place = (topic, period, word) => ["topic", topic, periods[period]?.label ?? "", words[word] ?? ""];
const wordLink = (topic, period, word, attributes, ...more) =>
  link(place(topic, period, word), { "data-word": word, ...attributes }, own(words[word]), more);

function section(heading, note, tools, ...content) {
  return plain("section", plain("div.bar", plain("h2", heading), tools), note && plain("p.note", note), content);
}

function table(kind, columns, rows) {
  const cell = (tag, value, at) => plain(columns[at]?.endsWith(" ") ? `${tag}.right` : tag, value);
  const head = columns.length > 0 && plain("thead", plain("tr", columns.map((name, at) => cell("th", name, at))));
  const body = rows.map((row) => plain("tr", row.map((value, at) => cell("td", value, at))));
  return plain("div.scroll", plain(`table.${kind}`, head, plain("tbody", body)));
}

// Charts and downloads

function chart(markup, kind = "small") {
  const holder = plain(`div.${kind}`);
  holder.innerHTML = markup;
  // The page has its own headings.
  const box = holder.firstChild.viewBox.baseVal;
  holder.firstChild.setAttribute("viewBox", `0 0 ${box.width + 2 * box.x} ${box.height + box.y}`);
  return holder;
}

function csv(rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const isFormula = /^\s*[=+\-@]/.test(value) && !Number.isFinite(Number(value));
    return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
  };
  return rows.map((row) => row.map(cell).join(",") + "\n").join("");
}

function downloads(name, markup, rows) {
  const button = (kind, type, content) => {
    const save = () => {
      const href = URL.createObjectURL(new Blob([content()], { type }));
      element("a", { href, download: `${name}.${kind.toLowerCase()}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 10000);
    };
    return element("button", { click: save, "aria-label": `Save ${name} as ${kind}` }, kind);
  };
  return plain("div.choices", markup && button("SVG", "image/svg+xml", () => markup), button("CSV", "text/csv", () => csv(rows())));
}

const shareRows = (topic) => () => [
  ["topic", "period", "share", "low", "high"],
  ...periods.map(({ label }, at) => [topic, label, topics[topic].share[at], topics[topic].low[at], topics[topic].high[at]]),
];

/** A word's count in each period of a topic, if the report has them. */
function counts(topic, word) {
  const use = data.uses[word].find((numbers) => numbers[0] === topic);
  return use?.length > 2 ? use.slice(2).flatMap((count) => (count < 0 ? Array(-count).fill(0) : count)) : null;
}

/** Bars for a word's rate in a topic. A few tokens in a thin period must not dwarf the rest. */
function strip(topic, word) {
  const found = counts(topic, word);
  if (!found) return null;
  const sizes = periods.map((period, at) => period.tokens * topics[topic].share[at]);
  const steady = sizes.reduce((sum, size) => sum + size) / sizes.length / 20;
  const rates = found.map((count, at) => count / (sizes[at] + steady));
  const most = Math.max(...rates, 1e-12);
  const bar = (rate, at) => element("i", { style: `height:${(100 * rate) / most}%`, title: `${periods[at].label}: ${found[at]}` });
  const ends = plain("div.ends", own(periods[0].label), own(periods.at(-1).label));
  return plain("div", plain(periods.length < 100 ? "div.strip.few" : "div.strip", rates.map(bar)), ends);
}

function changeCard(topic, [word, peak, direction, size, evidence, count, markup, rates], namesTopic) {
  const found = counts(topic, word);
  const rows = () => [
    ["word", "topic", "period", "rate_per_1000", "count"],
    ...periods.map(({ label }, at) => [words[word], topic, label, rates[at], found[at]]),
  ];
  const facts = plain(
    "p",
    namesTopic && ["In ", topicLink(topic), ". "],
    "Peaks in ",
    when(peak),
    ` at ${times(size)} its low rate, with ${whole(found[peak])} of ${whole(count)} uses. Evidence ${whole(evidence)}.`,
  );
  const heading = plain("h3", wordLink(topic, peak, word), plain("small", `${ARROWS[direction]} ${direction}`));
  return plain("li.card.change", heading, chart(markup), plain("div", facts, downloads(`topic-${topic}-word-${word}`, markup, rows)));
}

const NO_CHANGE = "No word's rate moves more than chance would explain.";
const EVIDENCE = "Evidence is the log Bayes factor against a constant rate; above 3 is strong.";

// Views

const ORDERS = {
  size: (topic) => -topic.size,
  rise: (topic) => -topic.rise,
  fall: (topic) => topic.rise,
  peak: (topic) => topic.peak,
};

function overview(order) {
  if (!dated || !Object.hasOwn(ORDERS, order)) order = "size";
  const sorted = [...topics.keys()].sort((a, b) => ORDERS[order](topics[a]) - ORDERS[order](topics[b]));
  const card = (number) => {
    const topic = topics[number];
    const rise = `${topic.rise < 0 ? "−" : "+"}${Math.abs(100 * topic.rise).toFixed(1)} pts`;
    const figure = order === "size" ? percent(topic.size) : order === "peak" ? own(periods[topic.peak].label) : rise;
    const heading = plain("h3", plain("span.number", number), link(["topic", number], {}, own(topic.name)), plain("small", figure));
    const lasting = topic.lasting.map(([word]) => words[word]);
    const rest = lasting.slice(topic.name === lasting.slice(0, 3).join(", ") ? 3 : 0).slice(0, 8);
    const picture = dated ? chart(topic.spark) : element("div.size", { style: `width:${(100 * topic.size) / Math.max(...topics.map(({ size }) => size))}%` });
    const tools = dated && downloads(`topic-${number}-share`, topic.spark, shareRows(number));
    return plain("li.card.topic-card", heading, picture, plain("div", listOf("p", rest[0], between(rest.map(own), ", ")), tools));
  };
  const choice = (name) => link(["by", name], { "aria-current": name === order && "true" }, name);
  const span = dated && (periods.length > 1 ? [", from ", when(0), " to ", when(periods.length - 1)] : [", in ", when(0)]);
  const changed = periods.length > 1 && ` ${counted(info.changes, "word")} changed within a topic by more than chance would explain.`;
  const view = [
    plain("h1", own(data.title)),
    plain("p.lead", `${counted(topics.length, "topic")} in ${counted(info.documents, "document")}`, span, ".", changed),
    section(
      "Topics",
      dated
        ? "Each topic's share of the text, on its own scale, with a 95% interval. Rise and fall compare the first and last quarter of the text."
        : "Each topic's share of the text, and its main words.",
      dated && plain("div.choices", plain("small", "Sort by"), Object.keys(ORDERS).map(choice)),
      plain("ol.cards", sorted.map(card)),
    ),
  ];
  if (!dated) return view;
  const strongest = data.strongest.map(([topic, rank]) => changeCard(topic, topics[topic].changes[rank], true));
  const note = strongest.length ? `A word's rate within one topic; the dot marks its peak. ${EVIDENCE}` : NO_CHANGE;
  return [view, section("The strongest changes", note, null, plain("ul.cards", strongest)), documentsSection()];
}

function documentsSection() {
  const rows = () => [["period", "documents", "tokens", "words"], ...periods.map((p) => [p.label, p.documents, p.tokens, p.words.join(" ")])];
  const note = periods.some((period) => period.thin) && "A dot marks a period with little text. Other charts draw it faintly where it is uncertain.";
  return section("Documents in each period", note, downloads("periods", data.documentsChart, rows), chart(data.documentsChart, "large"));
}

function timeline(number) {
  const topic = topics[number];
  const most = Math.max(...topic.marks, 1e-9);
  const rows = [];
  for (let at = 0; at < periods.length; at++) {
    let end = at;
    while (topic.lists[end]?.length === 0) end++;
    if (end - at > 3) {
      const span = ["Nothing stands out from ", when(at), " to ", when(end - 1), "."];
      rows.push(plain("li", plain("span.when", "…"), plain("span"), plain("small.words", plain("span", span))));
      at = end - 1;
      continue;
    }
    const width = topic.marks[at] && Math.max(3, 22 * Math.sqrt(topic.marks[at] / most));
    const mark = element("span.mark", { title: `Stands out by ${topic.marks[at]}` }, element("i", { style: `width:${width}px;height:${width}px` }));
    const list = topic.lists[at].map((word) => wordLink(number, at, word, {}, plain("small", whole(counts(number, word)[at]))));
    const label = link(place(number, at), { class: "when" }, own(periods[at].label));
    const empty = !list.length && plain("small", periods[at].tokens ? "Nothing stands out." : "No text.");
    rows.push(element("li", { "data-period": at }, label, mark, listOf("span.words", words[topic.lists[at][0]], list, empty), plain("span.count")));
  }
  const longest = Math.min(16, Math.max(...periods.map((period) => period.label.length)));
  return element("ol.timeline", { style: `--label:${longest + 1}ch` }, rows);
}

function trace(number, word) {
  const tracer = main.querySelector(".tracer");
  if (!tracer) return;
  const found = word >= 0 ? counts(number, word) : null;
  for (const node of main.querySelectorAll("a[data-word]")) node.classList.toggle("traced", Number(node.dataset.word) === word);
  for (const row of main.querySelectorAll("li[data-period]")) row.querySelector(".count").textContent = found?.[row.dataset.period] || "";
  const uses = found && plain("small", ` ${counted(found.reduce((sum, count) => sum + count), "use")} here; bars show its rate`);
  const hint = plain("small.hint", "Point at a word, or tab to it, to trace it through every period.");
  tracer.replaceChildren(plain("div", found ? [plain("b", own(words[word])), uses] : hint), (found && strip(number, word)) ?? "");
}

function topicView(number) {
  const topic = topics[number];
  const step = (to, label) => topics[to] && link(["topic", to], {}, label);
  const lasting = topic.lasting.map(([word, weight]) => wordLink(number, null, word, { style: `font-size:${1 + 1.2 * weight}rem` }));
  const peak = periods.length > 1 && [", and most in ", when(topic.peak), `, when it is ${percent(topic.share[topic.peak])}`];
  const flag = data.flags[number] && ` Take care: ${data.flags[number]}.`;
  const view = [
    plain("div.bar.crumbs", link([], { class: "note" }, "← All topics"), plain("div.choices", step(number - 1, "Previous"), step(number + 1, "Next"))),
    plain("h1", plain("span.number", number), " ", own(topic.name)),
    plain("p.lead", `This topic is ${percent(topic.size)} of the text`, peak, ".", flag),
    section("Lasting words", `Sized by weight.${data.passages ? " Choose one to read it in the texts." : ""}`, null, listOf("div.lasting", words[topic.lasting[0]?.[0]], lasting)),
  ];
  if (!dated) return view;
  const listRows = () => [
    ["topic", "period", "rank", "word", "count"],
    ...topic.lists.flatMap((list, at) => list.map((word, rank) => [number, periods[at].label, rank + 1, words[word], counts(number, word)[at]])),
  ];
  const [drawn, rest] = [true, false].map((wanted) => topic.changes.filter((change) => change.length > 6 === wanted));
  const line = ([word, at, direction, size, evidence, count]) =>
    [link(["search", words[word]], {}, own(words[word])), `${ARROWS[direction]} ${direction}`, own(periods[at].label), times(size), whole(count), whole(evidence)];
  const more = rest.length > 0 && plain("details", plain("summary", `${whole(rest.length)} more`), table("changes", ["Word", "Change", "Peak", "Size ", "Uses ", "Evidence "], rest.map(line)));
  const share = section("Share over time", "The band is a 95% interval.", downloads(`topic-${number}-share`, topic.chart, shareRows(number)), chart(topic.chart, "large"));
  const byPeriod = section(
    "Period by period",
    `The words that mark this topic in each period, with their counts. A larger dot means that the period stands out more.${data.passages ? " Choose a period or a word to read passages." : ""}`,
    downloads(`topic-${number}-timeline`, topic.figure, listRows),
    plain("div.tracer"),
    timeline(number),
  );
  const cards = plain("ul.cards", drawn.map((change) => changeCard(number, change)));
  const changed = section("Words that really changed", drawn.length ? `Each word's rate within this topic. ${EVIDENCE}` : NO_CHANGE, null, cards, more);
  // Below a long list the changes would never be seen.
  return [view, share, periods.length > 40 ? [changed, byPeriod] : [byPeriod, changed]];
}

/** Opens the passages of a place below its row, and returns them if they are to be scrolled to. */
function showPassages(number, period, word) {
  main.querySelector(".passages")?.remove();
  const isChosen = period >= 0 || word >= 0;
  for (const node of main.querySelectorAll("a")) {
    if (isChosen && node.hash === location.hash) node.setAttribute("aria-current", "true");
    else node.removeAttribute("aria-current");
  }
  if (!isChosen && (dated || !data.passages)) return null;
  const found = data.passages?.places[`${number} ${period < 0 ? "" : period} ${word < 0 ? "" : word}`] ?? [];
  const quote = ([index, start, end]) => {
    const [id, date, text] = data.passages.texts[index];
    const body = element("div", { dir: "auto" }, text.slice(0, start), end > start && plain("mark", text.slice(start, end)), text.slice(end));
    return plain("blockquote", body, plain("footer", between([id, date].filter(Boolean).map(own), " · ")));
  };
  const none = data.passages ? "The report has no passage for this." : "This report was made without the texts, so it has no passages.";
  const heading = plain("h3", word >= 0 ? ["“", own(words[word]), "” in this topic"] : "This topic", period >= 0 && [", ", own(periods[period].label)]);
  const close = isChosen && plain("div.choices", link(["topic", number], {}, "Close"));
  const panel = element("div.passages", { tabindex: -1 }, plain("div.bar", heading, close), found.length ? found.map(quote) : plain("small", none));
  const row = main.querySelector(`li[data-period="${period}"]`);
  if (row) row.append(panel);
  else main.querySelector(".lasting").after(panel);
  return isChosen ? panel : null;
}

function searchView(query) {
  const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll(" ", "_");
  const sought = fold(query.trim());
  searchView.folded ??= words.map(fold);
  const closeness = (word) => (searchView.folded[word] === sought ? 0 : searchView.folded[word].startsWith(sought) ? 1 : 2);
  const found = sought ? [...words.keys()].filter((word) => searchView.folded[word].includes(sought)).sort((a, b) => closeness(a) - closeness(b)) : [];
  const card = (word, [number, count]) => {
    const topic = topics[number];
    const change = topic.changes?.find((change) => change[0] === word);
    const marked = [...periods.keys()].filter((at) => topic.lists[at].includes(word)).map((at) => link(place(number, at, word), {}, own(periods[at].label)));
    const facts = [
      topic.lasting.some((entry) => entry[0] === word) && [link(place(number, null, word), {}, "A lasting word"), ". "],
      change && [`A real ${change[2]}, highest in `, when(change[1]), ". "],
      marked.length > 0 && ["It marks ", between(marked.slice(0, 12), ", "), marked.length > 12 ? " and more." : "."],
    ];
    return plain("li.card", plain("h3", topicLink(number), plain("small", counted(count, "use"))), strip(number, word) ?? plain("div"), plain("p", facts));
  };
  const result = (word) => {
    const uses = data.uses[word];
    return section(own(words[word]), !uses.length && "Spread thinly over many topics.", null, plain("ul.cards", uses.slice(0, 12).map((use) => card(word, use))));
  };
  const summary = found.length
    ? `${counted(found.length, "word")} found${found.length > 12 ? "; here are the closest 12" : ""}.${dated ? " The bars show a word's rate in each topic over time." : ""}`
    : "No such word: it is a stop word, too rare, or not in the texts.";
  return [plain("h1", "“", own(query), "”"), plain("p.note", summary), found.slice(0, 12).map(result)];
}

function periodsView() {
  const line = (period) => [
    [own(period.label), period.thin && plain("small", " thin")],
    whole(period.documents),
    whole(period.tokens),
    listOf("span.words", period.words[0], period.words.map((word) => link(["search", word], {}, own(word)))),
  ];
  return [
    plain("h1", "Periods"),
    plain("p.lead", "Some words mark a period in every topic alike, such as dates and turns of phrase. They are listed here and kept out of the topics' stories."),
    documentsSection(),
    section("Words of each period", null, null, table("periods", ["Period", "Documents ", "Tokens ", "Words"], periods.filter((period) => period.documents).map(line))),
  ];
}

const MODELS = {
  chronosage: "ChronoSAGE gives each word a rate in each topic and period, as the product of a topic effect, a period effect and an effect of both.",
  sage: "SAGE gives each word a rate in each topic. Time played no part in the fit.",
  lda: "Latent Dirichlet allocation was fitted by collapsed Gibbs sampling. Time played no part in the fit.",
  "naive-bayes": "Naive Bayes puts each document in one class, and was fitted by Gibbs sampling. Time played no part in the fit.",
};

function methodsView() {
  const isSet = ([, value]) => value !== null && value !== false && value?.length !== 0;
  const pairs = (entries) => table("pairs", [], entries.filter(isSet).map(([name, value]) => [name.replaceAll("_", " "), own(value === true ? "yes" : String(value))]));
  const corpus = ["documents", "passages", "groups", "tokens", "words", "periods", "labelled_rows", "empty_rows", "undated_rows", "rows_out_of_range"];
  const quality = { pmi_median: "Median PMI of pairs of a topic's top ten words", npmi_mean: "Mean NPMI of those pairs", diversity: "Share of the top words that are distinct" };
  const evidence = "A change is listed if the word's rate within the topic is better explained as moving than as constant, at a false-discovery rate of 5%. Repeats within a document or group count for less.";
  return [
    plain("h1", "Methods"),
    plain("p.lead", MODELS[info.model], info.settings.paper && " The published prior, settings and rankings were used."),
    dated && plain("p", evidence),
    section("Corpus", null, null, pairs(corpus.filter((name) => info[name]).map((name) => [name, whole(info[name])]))),
    section("Quality", "Measured on the fitted text.", null, pairs(Object.entries(quality).map(([name, label]) => [label, data.quality[name]?.toFixed(2) ?? "too few pairs meet"]))),
    section(
      "Settings",
      null,
      null,
      pairs([...Object.entries(info.settings), ["iterations run", info.iterations || null], ["chronosage version", info.versions.chronosage], ["model format", info.versions.format]]),
      data.stopWords.length > 0 && plain("details", plain("summary", "The stop words"), plain("p.note", between(data.stopWords.map(own), " "))),
    ),
    section("To repeat the run", "The same texts and version give the same model on any machine.", null, plain("pre", data.command)),
  ];
}

// Links

let shown = { view: null, word: -1 };
const scrolled = new Map();

function route() {
  let parts = [];
  try {
    parts = location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    // A mangled link leads to the overview.
  }
  const [kind, argument = "", label, word] = parts;
  const number = kind === "topic" && /^\d+$/.test(argument) && topics[Number(argument)] ? Number(argument) : null;
  const view = number !== null ? `topic ${number}` : kind === "search" || kind === "methods" || (kind === "periods" && dated) ? kind : "overview";
  const isNew = view !== shown.view;
  if (isNew) scrolled.set(shown.view, scrollY);
  if (isNew || number === null) {
    const views = { search: () => searchView(argument), methods: methodsView, periods: periodsView, overview: () => overview(argument) };
    main.replaceChildren(plain("div", number === null ? views[view]() : topicView(number)));
  }
  shown = { view, number, word: words.indexOf(word) };
  for (const tab of document.querySelectorAll("nav a")) {
    if (tab.hash === (view === "overview" ? "#/" : `#/${view}`)) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  document.title = view === "overview" ? data.title : `${main.querySelector("h1").textContent} · ${data.title}`;
  const isTyping = document.activeElement === searchBox;
  if (!isTyping) searchBox.value = view === "search" ? argument : "";
  if (isNew) scrollTo(0, view === "overview" ? (scrolled.get(view) ?? 0) : 0);
  let panel = null;
  if (number !== null) {
    panel = showPassages(number, periods.findIndex((period) => period.label === label), shown.word);
    trace(number, shown.word);
    panel?.parentElement.scrollIntoView({ block: "nearest" });
  }
  if (!isTyping) (panel ?? (!isNew && main.querySelector(".choices [aria-current]") || main)).focus({ preventScroll: true });
}

function point(event) {
  const word = event.target.closest?.("a[data-word]")?.dataset.word;
  if (shown.number !== null && word !== undefined) trace(shown.number, Number(word));
}

main.addEventListener("mouseover", point);
main.addEventListener("focusin", point);
searchBox.form.addEventListener("submit", (event) => event.preventDefault());
searchBox.addEventListener("input", () => {
  const hash = searchBox.value.trim() ? `#/search/${encodeURIComponent(searchBox.value.toWellFormed?.() ?? searchBox.value)}` : "#/";
  // One search is one step back.
  go(hash, shown.view === "search");
});

function go(hash, replaces) {
  if (replaces) location.replace(location.href.split("#")[0] + hash);
  else location.hash = hash;
}

// In a notebook's frame a link would resolve against the notebook's own address.
document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']");
  if (target && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    go(target.getAttribute("href"));
  }
});
addEventListener("hashchange", route);
if (!dated) document.querySelector("nav a[href='#/periods']").remove();
route();
