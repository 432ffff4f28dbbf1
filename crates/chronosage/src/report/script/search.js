// A word's course in the whole text and in its topics.

const MOST_RESULTS = 8;
/** The topics shown for the closest word, and for each of the others. */
const MOST_TOPICS = [40, 3];
/** A typed form may be this many letters longer than its stem. */
const LONGEST_ENDING = 6;

/**
 * Leaves out what the model's own comparison does: case, accents, hyphens and the kind of apostrophe.
 * @param {string} text
 */
function fold(text) {
  const letters = text.normalize("NFKD").replaceAll(/[\u0300-\u036f]/g, "").toLowerCase();
  return letters.replaceAll(/[’‘ʼ`]/g, "'").replaceAll(/[-‐‑]/g, "").replaceAll("ß", "ss").replaceAll("ς", "σ").replaceAll(/\s+/g, "_");
}

/** @type {{ word: number, spelled: string, key: string }[] | null} */
let foldedWords = null;

/**
 * The word itself comes first, then those of which the query is a form, then those that hold it.
 * @param {string} query
 * @param {(Entry | null)[]} entries
 */
function matches(query, entries) {
  foldedWords ??= entries.flatMap((entry, word) => (entry ? { word, spelled: fold(words[word]), key: fold(entry[2] ?? words[word]) } : []));
  const sought = fold(query);
  const ranked = foldedWords.map(({ word, spelled, key }) => {
    const ending = sought.length - key.length;
    const isForm = data.isStemmed && ending <= LONGEST_ENDING && key.length >= 3 && sought.startsWith(key);
    const tests = [words[word] === query, spelled === sought, isForm, spelled.startsWith(sought), spelled.includes(sought)];
    const rank = tests.indexOf(true);
    return { word, rank, order: rank === 2 ? ending : 0 };
  });
  return ranked.filter(({ rank }) => rank >= 0).toSorted((a, b) => a.rank - b.rank || a.order - b.order);
}

/** @param {string} typed */
async function searchView(typed) {
  const { entries } = await part("words");
  const query = typed.trim().replaceAll(/^["“”]+|["“”.,;:!?]+$/g, "");
  const together = query ? matches(query, entries) : [];
  const apart = together.length ? [] : query.split(/\s+/).filter(Boolean).flatMap((one) => matches(one, entries).slice(0, 1));
  const found = [...together, ...apart].map(({ word }) => word);
  const results = await Promise.all(found.slice(0, MOST_RESULTS).map((word, at) => searchResult(word, entries[word], MOST_TOPICS[Math.min(at, 1)])));
  const hidden = data.hidden?.[0] ? ` Words from fewer than ${data.hidden[1]} rows are left out of this report.` : "";
  const summary = found.length
    ? [
        apart.length ? "The model has no such phrase; here are its words." : `${counted(found.length, "word")} found.`,
        found.length > MOST_RESULTS && ` Here are the closest ${MOST_RESULTS}.`,
        dated && " Bars are rates as counted. A topic is shown if it has a twentieth of a word's uses, or lists it.",
      ]
    : `No such word: it is a stop word, too rare, or not in the texts.${hidden}`;
  return [plain("h1", "“", own(typed), "”"), plain("p.note", summary), results];
}

/**
 * @param {number} word
 * @param {Entry | null} entry
 * @param {number} most
 */
async function searchResult(word, entry, most) {
  if (!entry) return null;
  const { counts, total } = expand(entry[0]);
  const heading = plain("h3", "The whole text", plain("small", counted(total, "use")));
  const tokens = periods.map((period) => period.tokens);
  const overall = plain("li.card", heading, dated ? strip(counts, tokens) : plain("div"), plain("p"));
  const cards = await Promise.all(entry[1].slice(0, most).map(([number, runs]) => useCard(word, number, runs)));
  const note = entry[1].length > most && [`${most} of its ${entry[1].length} topics. `, most < MOST_TOPICS[0] && link(["search", words[word]], {}, "See more")];
  return section(own(words[word]), note, null, plain("ul.cards", overall, cards));
}

/**
 * @param {number} word
 * @param {number} number
 * @param {Runs} runs
 */
async function useCard(word, number, runs) {
  const within = await part(`topic-${number}`);
  const { counts, total } = expand(runs);
  const change = within.changes?.find((one) => one.word === word);
  /** @type {(period: number | null, label: Child) => Child} */
  const toPassages = (period, label) =>
    passagesAt(within, [number, period, word]).length ? link(place(number, period, word), {}, label) : label;
  const marked = [...periods.keys()].filter((at) => within.lists[at].includes(word));
  const facts = [
    topics[number].lasting.some((entry) => entry[0] === word) && [toPassages(null, "A lasting word"), ". "],
    change && [toPassages(null, `A real ${change.direction}`), ", with its onset in ", when(change.onset), " and its peak in ", when(change.peak), ".", partners(change), " "],
    marked.length > 0 && ["It marks ", between(marked.map((at) => toPassages(at, own(periods[at].label))), ", "), "."],
  ];
  const heading = plain("h3", topicLink(number), plain("small", counted(total, "use")));
  return plain("li.card", heading, dated ? strip(counts, topics[number].sizes) : plain("div"), plain("p", facts));
}
