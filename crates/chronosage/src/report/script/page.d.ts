// The data that the library writes, and what page.js gives to the scripts here.

/** A topic, a period or none, and a word or none. */
type Place = [number, number | null, number | null];
/** Counts by period in tenths, where −n stands for n zeros; and last their sum, as a whole number. */
type Runs = number[];
type Series = (number | null)[];
type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | ((event: Event) => void)>;
type Rows = (string | number | null | undefined)[][];

interface Passages {
  /** Id, date and text. */
  texts: [string, string, string][];
  /** By "topic period word": a text's number, and the ends of its mark. */
  places: Record<string, [number, number, number][] | undefined>;
}

interface Part {
  passages?: Passages;
}

interface Change {
  topic: number;
  word: number;
  direction: string;
  onset: number;
  peak: number;
  size: number;
  evidence: number;
  count: number;
  replaces: string | null;
  replacedBy: string | null;
  drawing?: { chart: string; rates: Series; counts: number[] };
}

interface Finding {
  kind: string;
  topic: number | null;
  period: number;
  text: string;
  words: number[];
  caption: string;
  unit: string;
  chart: string;
  lines: [string, Series][];
  place: Place;
}

interface Period {
  label: string;
  documents: number;
  tokens: number;
  words: string[];
  thin: boolean;
}

/** Without dates it has only its first three fields. */
interface Topic {
  name: string;
  size: number;
  /** Words, each with a weight from 0 to 1. */
  lasting: [number, number][];
  share: Series;
  /** Its tokens, and 0 where it is absent. */
  sizes: number[];
  /** Its median share in the first periods and in the last. */
  ends: [number, number];
  peak: number;
  spark: string;
}

interface Era {
  first: number;
  last: number;
  evidence: number | null;
  words: string[];
}

/** Without dates it has only passages. */
interface TopicPart extends Part {
  chart: string;
  figure: string;
  eras: Era[];
  lists: number[][];
  marks: number[];
  uses: Record<number, Runs>;
  changes: Change[];
}

/** A word in the whole text, in its topics, and as the model compares it if that differs from its spelling. */
type Entry = [Runs, [number, Runs][], string | null];

/** A topic or none, a word, its rate over that of the other levels, its count and the evidence. */
type Difference = [number | null, number, number, number, number];

interface Level {
  name: string;
  /** By period or, without dates, just one. */
  tokens: number[];
  /** A drawing is a chart, with the value at its top and the place of zero. */
  topics: { share: Series; drawing: [string, [number, number]] | null }[];
  /** The strongest of so many that were found. */
  differences: Difference[];
  found: number;
}

/** Each row has a period, the distance and the ends of its interval. */
interface Distances {
  rows: [string | null, number, number, number][];
  chart: string | null;
}

interface Parts {
  levels: Part & { levels: Level[]; distances: Record<string, Distances | undefined> };
  words: { entries: (Entry | null)[] };
  periods: Part & { lists: Place[][]; chart: string };
  [topic: `topic-${number}`]: TopicPart;
}

declare const data: Part & {
  title: string;
  story: Finding[];
  nothing: string;
  strongest: Change[];
  /** The first and the last period at each end of time. */
  ends: [[number, number], [number, number]];
  isStemmed: boolean;
  flags: (string | null)[];
  stability: (number | null)[];
  /** Without texts: how many words are hidden, and how many rows a word needs. */
  hidden: [number, number] | null;
  /** With texts: the passages that a link has at most, and those it would have in a smaller report. */
  passageLimits: [number, number] | null;
};
declare const topics: Topic[];
declare const periods: Period[];
declare const words: string[];
declare const info: { documents: number; changes: number; levels: string[]; settings: { by: string } };
declare const main: HTMLElement;
declare const searchBox: HTMLInputElement;
declare const dated: boolean;
declare const ARROWS: Record<string, string>;

declare function element(name: string, attributes: Attributes | null, ...children: Child[]): HTMLElement;
declare function plain(name: string, ...children: Child[]): HTMLElement;
declare function own(text: string): HTMLElement;
declare function listOf(name: string, first: string | undefined, ...children: Child[]): HTMLElement;
declare function when(period: number): Child;
declare function whole(number: number): string;
declare function counted(number: number, noun: string): string;
declare function percent(share: number): string;
declare function times(size: number): string;
declare function between(items: Child[], separator: string): Child[];
declare function link(parts: (string | number)[], attributes: Attributes, ...children: Child[]): HTMLElement;
declare function topicLink(topic: number): HTMLElement;
declare function place(topic: number, period: number | null, word: number | null): (string | number)[];
declare function section(heading: Child, note: Child, tools: Child, ...content: Child[]): HTMLElement;
declare function table(kind: string, columns: string[], rows: Child[][]): HTMLElement;
declare function chart(markup: string, kind?: string): HTMLElement;
declare function downloads(title: string, markup: string | null, rows: () => Rows): HTMLElement;
declare function shareRows(topic: number): () => Rows;
declare function methodsView(): Child;
