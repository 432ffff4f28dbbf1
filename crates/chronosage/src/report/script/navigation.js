// From an address to a view, and back to where the reader was.

/** @typedef {{ view: string, argument: string, target: Place | null }} Address */
/** @typedef {{ scroll: number, open: string[], focus: number }} Memory */

const shown = {
  hash: "",
  /** What has been built. Passages open and close within it. */
  view: "",
  /** @type {((word: number | null) => void) | null} */
  trace: null,
  /** The link that the reader has just followed; none after Back or Forward. @type {HTMLElement | null} */
  followed: null,
  /** The link that opened the passages. @type {HTMLElement | null} */
  opener: null,
};
/** By address. @type {Map<string, Memory>} */
const memories = new Map();

/** @returns {Address} */
function address() {
  /** @type {string[]} */
  let parts = [];
  try {
    parts = location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    // A mangled link leads home.
  }
  const [kind, argument = "", label, spelled] = parts;
  const hasTopic = /^\d+$/.test(argument) && Number(argument) < topics.length;
  const period = periods.findIndex((one) => one.label === label);
  const word = words.indexOf(spelled);
  /** @type {Place | null} */
  const target = hasTopic && Math.max(period, word) >= 0 ? [Number(argument), period < 0 ? null : period, word < 0 ? null : word] : null;
  if (kind === "topic" && hasTopic) return { view: kind, argument: String(Number(argument)), target };
  if (kind === "periods" && dated) return { view: kind, argument: "", target };
  if (kind === "levels" && info.levels.length > 1) return { view: kind, argument: JSON.stringify(parts.slice(1, 3)), target: null };
  if (kind === "search" || kind === "methods") return { view: kind, argument, target: null };
  return { view: "home", argument: kind === "by" ? argument : kind === "topics" ? "size" : "", target: null };
}

/**
 * @param {Address} address
 * @returns {Promise<{ build: () => Child, within: Part, trace?: typeof shown.trace }>}
 */
async function prepare({ view, argument }) {
  if (view === "topic") {
    const number = Number(argument);
    const within = await part(`topic-${number}`);
    return { build: () => topicView(number, within), within, trace: (word) => trace(number, within, word) };
  }
  if (view === "periods") {
    const within = await part("periods");
    return { build: () => periodsView(within), within };
  }
  if (view === "levels") {
    const within = await part("levels");
    return { build: () => levelsView(within, JSON.parse(argument)), within };
  }
  const content = view === "search" ? await searchView(argument) : view === "methods" ? methodsView() : homeView(argument);
  return { build: () => content, within: data };
}

const allLinks = () => [...main.querySelectorAll("a")].filter((one) => !one.closest(".passages"));

function remember() {
  const open = [...main.querySelectorAll("details")].flatMap((details, at) => (details.open ? String(at) : []));
  const focus = allLinks().findIndex((one) => one === (shown.followed ?? document.activeElement));
  memories.set(shown.hash, { scroll: scrollY, open, focus });
}

async function route() {
  const { hash } = location;
  const asked = address();
  const { followed } = shown;
  remember();
  shown.followed = null;
  const prepared = await prepare(asked);
  if (location.hash !== hash) return;

  const view = `${asked.view} ${asked.argument}`;
  const isNew = view !== shown.view;
  const wasHome = shown.view.startsWith("home");
  const memory = followed ? undefined : memories.get(hash);
  if (isNew) main.replaceChildren(plain("div", prepared.build()));
  if (memory) main.querySelectorAll("details").forEach((details, at) => (details.open = memory.open.includes(String(at))));
  Object.assign(shown, { hash, view, trace: prepared.trace ?? null });
  const wasOpen = main.querySelector(".passages");
  const panel = openPassages(asked, prepared.within, isNew ? null : followed);
  if (isNew || panel) shown.trace?.(asked.target?.[2] ?? null);
  describe(asked);

  if (memory) {
    scrollTo(0, memory.scroll);
    moveFocus(panel ?? allLinks()[memory.focus]);
  } else if (panel) {
    panel.scrollIntoView({ block: "nearest" });
    moveFocus(panel);
  } else if (wasOpen) {
    shown.opener?.scrollIntoView({ block: "nearest" });
    moveFocus(shown.opener);
  } else if (asked.view === "home" && asked.argument) {
    if (!wasHome || hash === "#/topics") main.querySelector("#topics")?.scrollIntoView();
    moveFocus(main.querySelector("#topics [aria-current]"));
  } else {
    scrollTo(0, 0);
    moveFocus(main);
  }
}

/** @param {HTMLElement | null | undefined} node */
function moveFocus(node) {
  if (document.activeElement !== searchBox) (node ?? main).focus({ preventScroll: true });
}

/**
 * Puts the panel below the link that leads to it, and returns it.
 * @param {Address} address
 * @param {Part} within
 * @param {HTMLElement | null} followed
 */
function openPassages({ view, argument, target }, within, followed) {
  for (const old of main.querySelectorAll(".holder")) old.remove();
  const leading = target ? allLinks().filter((one) => one.hash === location.hash) : [];
  for (const one of main.querySelectorAll(".chosen")) one.classList.remove("chosen");
  for (const one of leading) one.classList.add("chosen");
  if (!target) {
    const isWanted = view === "topic" && !dated && data.passageLimits;
    if (isWanted) main.append(plain("div.holder", passagesPanel(within, [Number(argument), null, null], null)));
    return null;
  }
  shown.opener = leading.find((one) => one === followed) ?? leading[0] ?? null;
  const panel = passagesPanel(within, target, view === "topic" ? [view, argument] : [view]);
  const period = main.querySelector(`li[data-period="${target[1]}"]`);
  const row = shown.opener?.closest("tr, .card");
  if (period) period.append(plain("div.holder", panel));
  else if (row?.matches("tr")) row.after(plain("tr.holder", element("td", { colspan: row.children.length }, panel)));
  else if (row) row.after(plain("li.holder", panel));
  else (main.querySelector(".lasting") ?? main.querySelector(".lead"))?.after(plain("div.holder", panel));
  const folded = panel.closest("details");
  if (folded) folded.open = true;
  return panel;
}

/** @param {Address} address */
function describe({ view, argument }) {
  const current = view === "home" ? (argument || periods.length < 2 ? "#/topics" : "#/") : `#/${view}`;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.getAttribute("href") === current ? "page" : null;
  document.title = view === "home" ? data.title : `${main.querySelector("h1")?.textContent} · ${data.title}`;
  if (document.activeElement !== searchBox) searchBox.value = view === "search" ? argument : "";
}

/**
 * @param {string} hash
 * @param {HTMLElement} from
 * @param {boolean} replaces
 */
function go(hash, from, replaces = false) {
  shown.followed = from;
  if (hash === location.hash) void route();
  else if (replaces) location.replace(location.href.split("#")[0] + hash);
  else location.hash = hash;
}

/** @param {Event} event */
function point(event) {
  const word = event.target instanceof Element && event.target.closest("a")?.dataset.word;
  if (word) shown.trace?.(Number(word));
}

// A word that only lands under a still pointer, as the page scrolls, is not pointed at.
let pointer = "";
main.addEventListener("pointermove", (event) => {
  const before = pointer;
  pointer = `${event.screenX} ${event.screenY}`;
  if (pointer !== before) point(event);
});
main.addEventListener("focusin", point);
searchBox.form?.addEventListener("submit", (event) => event.preventDefault());
searchBox.addEventListener("input", () => {
  const hash = searchBox.value.trim() ? `#/search/${encodeURIComponent(searchBox.value.toWellFormed())}` : "#/";
  // One search is one step back.
  go(hash, searchBox, location.hash.startsWith("#/search"));
});
// In a notebook's frame a link would resolve against the notebook's own address.
document.addEventListener("click", (event) => {
  const target = event.target instanceof Element && event.target.closest("a");
  const hash = target && target.getAttribute("href");
  if (hash && hash.startsWith("#") && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    go(hash, target);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") /** @type {HTMLElement | null} */ (main.querySelector("a.close"))?.click();
});
addEventListener("hashchange", route);
history.scrollRestoration = "manual";
if (!dated) document.querySelector("nav a[href='#/periods']")?.remove();
if (info.levels.length < 2) document.querySelector("nav a[href='#/levels']")?.remove();
if (periods.length < 2) document.querySelector("nav a[href='#/']")?.remove();
void route();
