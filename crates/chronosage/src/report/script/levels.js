// Two levels side by side: how much they speak of each topic, in which words, and how far apart those are.

/** Words that are shown for a level before the rest are folded away. */
const WORDS_OPEN = 20;
const SECOND_COLOUR = "#b8500f";

/**
 * @param {Parts["levels"]} within
 * @param {string[]} asked The two levels' names.
 */
function levelsView(within, asked) {
  const [first, second] = asked.map((name) => within.levels.findIndex((level) => level.name === name));
  const chosen = [first >= 0 ? first : 0];
  chosen.push(second >= 0 && second !== chosen[0] ? second : Number(chosen[0] === 0));
  const pair = chosen.map((number) => within.levels[number]);
  const left = info.levels.length - within.levels.length;
  return [
    plain("h1", "Compare by ", own(info.settings.by)),
    plain("p.lead.pair", levelChoice(within, pair, 0), " and ", levelChoice(within, pair, 1)),
    left > 0 && plain("p.note", `${counted(left, "smaller level")} can be seen with the command's --level.`),
    levelWordsSection(pair),
    levelSharesSection(pair),
    distanceSection(within.distances[chosen.toSorted((a, b) => a - b).join(" ")]),
  ];
}

/**
 * To choose the level of the other side is to swap them.
 * @param {Parts["levels"]} within
 * @param {Level[]} pair
 * @param {number} side
 */
function levelChoice(within, pair, side) {
  const options = within.levels.map((level) => element("option", { selected: level === pair[side] && "" }, level.name));
  const choice = /** @type {HTMLSelectElement} */ (element(`select.side${side}`, { "aria-label": side ? "Second level" : "First level" }, options));
  choice.addEventListener("change", () => {
    const level = within.levels[choice.selectedIndex];
    const next = level === pair[1 - side] ? pair.toReversed() : pair.with(side, level);
    go(`#/levels/${next.map(({ name }) => encodeURIComponent(name)).join("/")}`, choice);
  });
  return choice;
}

/** @param {Level[]} pair */
function levelWordsSection(pair) {
  const rows = () => [
    ["topic", "word", "level", "evidence", "size", "count"],
    ...pair.flatMap(({ name, differences }) => differences.map(([topic, word, size, count, evidence]) => [topic, words[word], name, evidence, size, count])),
  ];
  const note =
    "Each level against all the others, at the same time and on the same topics, at a false-discovery rate of 5%. " +
    "A word with no topic differs in all of them alike.";
  const isEmpty = pair.every((level) => level.found === 0);
  const none = "No word's rate differs more than chance would explain.";
  return section("Their words", isEmpty ? none : note, !isEmpty && downloads("differences", null, rows), !isEmpty && plain("div.sides", pair.map(levelWords)));
}

/**
 * @param {Level} level
 * @param {number} side
 */
function levelWords({ name, differences, found }, side) {
  // With two levels, what one uses less the other uses more.
  const listed = differences.filter(([, , size]) => size > 1 || info.levels.length > 2);
  const rows = listed.map(([topic, word, size, count]) => [
    wordLink([topic ?? 0, null, word], {}),
    size > 1 ? `${times(size)} more` : `${times(1 / size)} less`,
    whole(count),
    topic !== null && topicLink(topic),
  ]);
  const columns = ["Word", "Rate ", "Uses ", "Topic"];
  const rest = rows.slice(WORDS_OPEN);
  const cut = found > differences.length && plain("p.note", "The command “differences” lists the weaker ones.");
  const more = rest.length > 0 && plain("details", plain("summary", `${whole(rest.length)} more`), table("differences", columns, rest), cut);
  const strongest = rows.length ? table("differences", columns, rows.slice(0, WORDS_OPEN)) : plain("p.note", "None.");
  return plain("div", plain(`h3.side${side}`, own(name)), strongest, more);
}

/** @param {Level[]} pair */
function levelSharesSection(pair) {
  const common = pair[0].tokens.map((tokens, at) => Math.min(tokens, pair[1].tokens[at]));
  const overlap = common.some((tokens) => tokens > 0);
  const shares = topics.map((_, topic) => pair.map((level) => weightedMean(level.topics[topic].share, overlap ? common : level.tokens)));
  const gap = (/** @type {number} */ topic) => Math.abs(shares[topic][0] - shares[topic][1]);
  const sorted = [...topics.keys()].toSorted((a, b) => gap(b) - gap(a));

  const when = overlap ? "the periods in which both have text" : "each one's own periods, since they share none";
  const note = [
    "Each topic's share of each level's text, the widest gap first. ",
    periods.length > 1 && `The figures are averages over ${when}, and the bands are 95% intervals. `,
    "The command “effects” tests the gaps.",
  ];
  const cards = sorted.map((topic) => levelCard(topic, pair, shares[topic], Math.max(...shares.flat())));
  return section("Their topics", note, null, plain("ol.cards", cards));
}

/**
 * @param {Series} values
 * @param {number[]} weights
 */
function weightedMean(values, weights) {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.reduce((sum, weight, at) => sum + weight * (values[at] ?? 0), 0) / Math.max(total, 1);
}

/**
 * @param {number} topic
 * @param {Level[]} pair
 * @param {number[]} shares
 * @param {number} largest
 */
function levelCard(topic, pair, shares, largest) {
  const drawings = pair.map((level) => level.topics[topic].drawing).filter((drawing) => drawing !== null);
  const markup = drawings.length ? overlaid(drawings) : null;
  const bars = shares.map((share, side) => element(`div.size.side${side}`, { style: `width:${(100 * share) / largest}%` }));
  const rows = () => [
    ["topic", "period", "level", "share"],
    ...pair.flatMap((level) => level.topics[topic].share.map((share, at) => [topic, periods[at]?.label, level.name, share])),
  ];
  const figures = pair.map((level, side) => plain(`span.side${side}`, own(level.name), ` ${percent(shares[side])}`));
  const tools = downloads(`topic ${topic} ${pair[0].name} ${pair[1].name} share`, markup, rows);
  const picture = markup ? chart(markup) : plain("div.bars", bars);
  return plain("li.card.level-card", plain("h3", topicLink(topic)), picture, plain("div", plain("p", between(figures, " ")), tools));
}

/**
 * Two levels' charts as one, on the axis of the taller.
 * @param {[string, [number, number]][]} drawings
 */
function overlaid(drawings) {
  const pictures = drawings.map(([markup]) => new DOMParser().parseFromString(markup, "image/svg+xml").documentElement);
  const tops = drawings.map(([, [top]]) => top);
  const frame = pictures[tops.indexOf(Math.max(...tops))];
  const paths = pictures.map((picture) => [...picture.querySelectorAll(".line, .area")]);
  for (const [side, [, [top, floor]]] of drawings.entries()) {
    const scale = top / Math.max(...tops);
    for (const path of paths[side]) {
      path.setAttribute("transform", `matrix(1 0 0 ${scale} 0 ${floor * (1 - scale)})`);
      path.setAttribute("vector-effect", "non-scaling-stroke");
      if (side === 1) recolour(path);
      frame.append(path);
    }
  }
  return new XMLSerializer().serializeToString(frame);
}

/** @param {Element} path */
function recolour(path) {
  const isLine = path.matches(".line");
  path.setAttribute("class", isLine ? "second" : "second-area");
  path.setAttribute(isLine ? "stroke" : "fill", SECOND_COLOUR);
}

/** @param {Distances | undefined} distances */
function distanceSection(distances) {
  const heading = "How far apart their wording is";
  if (!distances) return section(heading, "This is measured between the largest levels only.", null);
  if (distances.rows.length === 0) return section(heading, "No period has two sources of each, which this needs.", null);
  const note = "Within the topics, so that a choice of subjects does not count. 0 is the same wording, and about 1 is no word in common.";
  const tools = downloads("distance", distances.chart, () => [["period", "distance", "low", "high"], ...distances.rows]);
  const [distance, low, high] = distances.rows[0].slice(1).map((value) => Number(value).toFixed(2));
  const content = distances.chart ? chart(distances.chart, "large") : plain("p.sentence", `${distance}, with a 95% interval from ${low} to ${high}.`);
  return section(heading, note, tools, content);
}
