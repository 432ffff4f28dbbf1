// The first view: the story, every topic at a glance, and the strongest changes.

/** @type {Record<string, (topic: Topic) => number>} */
const ORDERS = {
  size: (topic) => -topic.size,
  rise: (topic) => topic.ends[0] - topic.ends[1],
  fall: (topic) => topic.ends[1] - topic.ends[0],
  peak: (topic) => topic.peak,
};

/** @param {string} asked The order of the topics. */
function homeView(asked) {
  const last = periods.length - 1;
  const span = dated && (last > 0 ? [", from ", when(0), " to ", when(last)] : [", in ", when(0)]);
  const changed = last > 0 && ` ${counted(info.changes, "word")} changed within a topic by more than chance would explain.`;
  const cards = data.strongest.map((change) => changeCard(change, null));
  return [
    plain("h1", own(data.title)),
    plain("p.lead", `${counted(topics.length, "topic")} in ${counted(info.documents, "document")}`, span, ".", changed),
    last > 0 && storySection(),
    topicsSection(dated && Object.hasOwn(ORDERS, asked) ? asked : "size"),
    last > 0 && section("The strongest changes", cards.length ? CHANGE_NOTE : NO_CHANGE, null, plain("ul.cards", cards)),
  ];
}

function storySection() {
  const note = "The moves that shifted most text. Dashes mark each one, and grey is where a topic is absent.";
  return section("What happened", data.story.length ? note : data.nothing, null, plain("ol.story", data.story.map(findingCard)));
}

/** @param {Finding} finding */
function findingCard({ kind, topic, period, text, words: named, caption, unit, chart: markup, lines, place: target }) {
  const rows = () => [
    ["period", ...lines.map(([name]) => `${name} (${unit})`)],
    ...periods.map(({ label }, at) => [label, ...lines.map(([, values]) => values[at])]),
  ];
  const shown = named.filter((word) => words[word] !== HIDDEN);
  const links = shown.map((word) => link(["search", words[word]], {}, own(words[word])));
  const tools = downloads(`${periods[period].label} ${kind} ${shown.map((word) => words[word]).join(" ")}`, markup, rows);
  const account = plain(
    "div",
    plain("h3", own(periods[period].label)),
    plain("p.sentence", text),
    passagesAt(data, target).slice(0, 1).map(quote),
    plain("p.note", "See ", between([topic !== null && topicLink(topic), ...links].filter(Boolean), " · ")),
  );
  const figure = plain("figure", plain("figcaption.bar", plain("small", caption), tools), chart(markup, "medium"));
  return plain("li.finding", account, figure);
}

/** @param {string} order */
function topicsSection(order) {
  const sorted = [...topics.keys()].toSorted((a, b) => ORDERS[order](topics[a]) - ORDERS[order](topics[b]));
  const choices = Object.keys(ORDERS).map((name) => link(["by", name], { "aria-current": name === order && "true" }, name));
  const compared = ["rise", "fall"].includes(order) && [
    " Rise and fall compare the median share in ",
    years(...data.ends[0]),
    " with that in ",
    years(...data.ends[1]),
    ".",
  ];
  const note = dated
    ? ["Each topic's share of the text, on its own scale, with a 95% interval. Dashes are turning points, grey is absence, and ▲ is above the axis.", compared]
    : "Each topic's share of the text, and its main words.";
  const tools = dated && plain("div.choices", plain("small", "Sort by"), choices);
  const cards = sorted.map((number) => topicCard(number, order));
  return element("div", { id: "topics" }, section("Topics", note, tools, plain("ol.cards", cards)));
}

/**
 * @param {number} number
 * @param {string} order
 */
function topicCard(number, order) {
  const topic = topics[number];
  const figure = order === "size" ? percent(topic.size) : order === "peak" ? own(periods[topic.peak].label) : topic.ends.map(percent).join(" → ");
  const heading = plain("h3", plain("span.number", number), link(["topic", number], {}, own(topic.name)), plain("small", figure));
  const lasting = topic.lasting.map(([word]) => words[word]);
  const rest = lasting.slice(topic.name === lasting.slice(0, 3).join(", ") ? 3 : 0).slice(0, 8);
  const largest = Math.max(...topics.map(({ size }) => size));
  const picture = dated ? chart(topic.spark) : element("div.size", { style: `width:${(100 * topic.size) / largest}%` });
  const tools = dated && downloads(`topic ${number} ${topic.name} share`, topic.spark, shareRows(number));
  return plain("li.card.topic-card", heading, picture, plain("div", listOf("p", rest[0], between(rest.map(own), ", ")), tools));
}
