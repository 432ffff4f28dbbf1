// Words that changed, as cards and as a table.

const NO_CHANGE = "No word's rate moves more than chance would explain.";
const CHANGE_NOTE =
  "Rates are within one topic, and smoothed over time. The dot is the peak, the dashes are the onset, and grey is where " +
  "the topic is absent. Evidence is the log Bayes factor against a constant rate; above 3 is strong.";

/** @param {Change} change */
function partners({ replaces, replacedBy }) {
  return [replaces && [" It replaces “", own(replaces), "”."], replacedBy && [" It gives way to “", own(replacedBy), "”."]];
}

/**
 * @param {Change} change
 * @param {TopicPart | null} within The part of the topic that is on view, if it is.
 */
function changeCard(change, within) {
  const { topic, word, direction, onset, peak, size, evidence, count, drawing } = change;
  if (!drawing) return null;
  const rows = () => [
    ["word", "topic", "period", "rate", "count"],
    ...periods.map(({ label }, at) => [words[word], topic, label, drawing.rates[at], drawing.counts[at]]),
  ];
  const facts = plain(
    "p",
    !within && ["In ", topicLink(topic), ". "],
    ["Moves in ", when(onset), ", and peaks in ", when(peak), ` at ${times(size)} its lowest rate. `],
    `${counted(count, "use")}; evidence ${whole(evidence)}.`,
    partners(change),
  );
  const heading = plain("h3", wordLink([topic, null, word], within), plain("small", `${ARROWS[direction]} ${direction}`));
  const tools = downloads(`${words[word]} rate in topic ${topic}`, drawing.chart, rows);
  return plain("li.card.change", heading, chart(drawing.chart), plain("div", facts, tools));
}

/** @param {TopicPart} within */
function changesSection(within) {
  const drawn = within.changes.filter((change) => change.drawing);
  const rest = within.changes.slice(drawn.length);
  const rows = rest.map(({ topic, word, direction, onset, peak, size, count, evidence }) => [
    wordLink([topic, null, word], within),
    `${ARROWS[direction]} ${direction}`,
    own(periods[onset].label),
    own(periods[peak].label),
    times(size),
    whole(count),
    whole(evidence),
  ]);
  const columns = ["Word", "Change", "Onset", "Peak", "Size ", "Uses ", "Evidence "];
  const summary = plain("summary", `${whole(rest.length)} more, without charts`);
  const more = rest.length > 0 && element("details", { id: "more-changes" }, summary, table("changes", columns, rows));
  const cards = drawn.map((change) => changeCard(change, within));
  return section("Words that really changed", drawn.length ? CHANGE_NOTE : NO_CHANGE, null, plain("ul.cards", cards), more);
}
