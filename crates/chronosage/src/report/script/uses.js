// A word's uses over time, as bars.

/** A period with under this part of the text in a typical one is thin, unless it has this many uses. */
const THIN = 1 / 20;
const ENOUGH_USES = 5;

/** @param {Runs} runs */
function expand(runs) {
  const counts = runs.slice(0, -1).flatMap((tenths) => (tenths < 0 ? Array.from({ length: -tenths }, () => 0) : tenths / 10));
  return { counts, total: runs[runs.length - 1] };
}

/**
 * Uses for each word of `sizes`. Thin periods are faint and do not set the scale; one that passes it gets an arrowhead.
 * @param {number[]} counts
 * @param {number[]} sizes
 */
function strip(counts, sizes) {
  const tokens = sizes.reduce((sum, size) => sum + size, 0);
  const typical = sizes.reduce((sum, size) => sum + size * size, 0) / tokens;
  const rates = counts.map((count, at) => (sizes[at] > 0 ? count / sizes[at] : 0));
  const isThin = sizes.map((size, at) => size < THIN * typical && counts[at] < ENOUGH_USES);
  const top = Math.max(...rates.filter((_, at) => !isThin[at]), 0) || Math.max(...rates);
  const bars = rates.map((rate, at) => {
    const kind = `i${isThin[at] ? ".thin" : ""}${rate > top ? ".over" : ""}`;
    const style = `height:${100 * Math.min(1, rate / (top || 1))}%`;
    const title = `${periods[at].label}: ${counted(counts[at], "use")}`;
    return sizes[at] > 0 ? element(kind, { style, title }) : element("i.absent", { title });
  });
  const scale = `top: ${Number((1000 * top).toPrecision(2))} per 1,000 words`;
  const ends = plain("div.ends", own(periods[0].label), plain("span", scale), own(periods[periods.length - 1].label));
  return plain("div", plain(periods.length < 100 ? "div.strip.few" : "div.strip", bars), ends);
}

/**
 * @param {number} first
 * @param {number} last
 * @returns {Child}
 */
function years(first, last) {
  const dash = periods[first].label.includes("-") ? " to " : "–";
  return first === last ? own(periods[first].label) : [own(periods[first].label), dash, own(periods[last].label)];
}
