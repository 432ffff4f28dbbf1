// Links to passages, and the panel that shows them.

/** What stands for a word from too few rows, in a report without texts. */
const HIDDEN = "(rare word)";

/**
 * @param {Part} within
 * @param {Place} target
 */
function passagesAt(within, target) {
  const found = within.passages?.places[target.map((index) => index ?? "").join(" ")] ?? [];
  return found.map(([number, start, end]) => {
    const [id, date, text] = within.passages?.texts[number] ?? ["", "", ""];
    return { id, date, text, start, end };
  });
}

/**
 * A word leads to its passages or, if it has none there, to its course.
 * @param {Place} target
 * @param {Part | null} within The part that has the passages, if it is unpacked.
 * @param {Attributes} attributes
 * @param {Child} more
 */
function wordLink(target, within, attributes = {}, more = null) {
  const word = target[2] ?? 0;
  if (words[word] === HIDDEN) return plain("small", HIDDEN);
  const hasNone = !data.passageLimits || (within && passagesAt(within, target).length === 0);
  const parts = hasNone ? ["search", words[word]] : place(...target);
  return link(parts, { "data-word": word, ...attributes }, own(words[word]), more);
}

/** @param {ReturnType<typeof passagesAt>[number]} passage */
function quote({ id, date, text, start, end }) {
  const mark = end > start && plain("mark", text.slice(start, end));
  const body = element("div", { dir: "auto" }, text.slice(0, start), mark, text.slice(end));
  return plain("blockquote", body, plain("footer", between([id, date].filter(Boolean).map(own), " · ")));
}

/**
 * @param {Part} within
 * @param {Place} target
 * @param {(string | number)[] | null} closed The link to the view without this panel, if it can be closed.
 */
function passagesPanel(within, target, closed) {
  const [topic, period, word] = target;
  const found = passagesAt(within, target);
  const subject = word === null ? "Topic" : ["“", own(words[word]), "” in topic"];
  const heading = plain("h3", subject, ` ${topic}`, period !== null && [", ", own(periods[period].label)]);
  const close = closed && plain("div.choices", link(closed, { class: "close" }, "Close"));
  const [most, usual] = data.passageLimits ?? [0, 0];
  const note = !data.passageLimits
    ? "This report was made without the texts, so it has no passages."
    : found.length === 0
      ? "No passage is mainly about this."
      : found.length === most && most < usual && `To stay small, this report keeps ${counted(most, "passage")} a link. The command “quotes” gives more.`;
  const content = [plain("div.bar", heading, close), found.map(quote), note && plain("p.note", note)];
  return element("div.passages", { tabindex: -1, role: "region", "aria-label": "Passages" }, content);
}
