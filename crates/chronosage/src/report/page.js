// Elements, tables and downloads for the views in `script/`, and the methods. Users' text only ever becomes text nodes; the SVG strings were escaped when they were drawn.

const data = await unpack("home");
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
const times = (size) => `${size >= 10 ? whole(size) : size.toFixed(1)}×`;
const between = (items, separator) => items.flatMap((item, at) => (at ? [separator, item] : [item]));
const link = (parts, attributes, ...children) =>
  element("a", { href: "#/" + parts.map(encodeURIComponent).join("/"), ...attributes }, ...children);
const topicLink = (topic) => link(["topic", topic], {}, plain("span.number", topic), " ", own(topics[topic].name));
const place = (topic, period, word) => ["topic", topic, periods[period]?.label ?? "", words[word] ?? ""];

function section(heading, note, tools, ...content) {
  return plain("section", plain("div.bar", plain("h2", heading), tools), note && plain("p.note", note), content);
}

function table(kind, columns, rows) {
  const cell = (tag, value, at) => element(columns[at]?.endsWith(" ") ? `${tag}.right` : tag, { "data-label": columns[at] ?? false }, value);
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

function downloads(title, markup, rows) {
  const name = title.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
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

const MODELS = {
  chronosage: "ChronoSAGE gives each word a rate in each topic and period, as the product of a topic effect, a period effect and an effect of both.",
  sage: "SAGE gives each word a rate in each topic. Time played no part in the fit.",
  lda: "Latent Dirichlet allocation was fitted by collapsed Gibbs sampling. Time played no part in the fit.",
  "naive-bayes": "Naive Bayes puts each document in one class, and was fitted by Gibbs sampling. Time played no part in the fit.",
};

function methodsView() {
  const isSet = ([, value]) => value !== null && value !== false && value?.length !== 0;
  const pairs = (entries) => table("pairs", [], entries.filter(isSet).map(([name, value]) => [name.replaceAll("_", " "), own(value === true ? "yes" : name === "keywords" ? value.map(([topic, list]) => `${topic}: ${list.join(", ")}`).join("; ") : String(value))]));
  const corpus = ["documents", "passages", "groups", "tokens", "words", "periods", "labelled_rows", "empty_rows", "undated_rows", "rows_out_of_range"];
  const quality = { pmi_median: "Median PMI of pairs of a topic's top ten words", npmi_mean: "Mean NPMI of those pairs", diversity: "Share of the top words that are distinct" };
  const evidence = "A change is listed if the word's rate within the topic is better explained as moving than as constant, at a false-discovery rate of 5%. Repeats within a document or group count for less.";
  return [
    plain("h1", "Methods"),
    plain("p.lead", MODELS[info.model], info.settings.paper && " The published prior, settings and rankings were used."),
    dated && plain("p", evidence),
    data.hidden?.[0] > 0 && plain("p", `This report was made without the texts, and hides ${counted(data.hidden[0], "word")} that may be from fewer than ${data.hidden[1]} rows.`),
    section("Corpus", null, null, pairs(corpus.filter((name) => info[name]).map((name) => [name, whole(info[name])]))),
    section("Quality", "Measured on the fitted text.", null, pairs(Object.entries(quality).map(([name, label]) => [label, data.quality[name]?.toFixed(2) ?? "too few pairs meet"]))),
    section(
      "Settings",
      null,
      null,
      pairs([...Object.entries(info.settings), ["iterations run", info.iterations || null], ["chronosage version", info.versions.chronosage], ["model format", info.versions.format]]),
      data.stopWords === null && plain("p.note", "The stop words were the user's own, and are left out of a report made without texts."),
      data.stopWords?.length > 0 && plain("details", plain("summary", "The stop words"), plain("p.note", between(data.stopWords.map(own), " "))),
    ),
    section("To repeat the run", "The same texts and version give the same model on any machine. Run it in their folder; a word in capitals stands for a file.", null, plain("pre", data.command)),
  ];
}
