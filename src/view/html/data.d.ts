// What explorer.rs puts in the page. Lists by judge and by condition are in the order of the case's `Project`.

/** As markdown.rs makes it: a list of blocks, or one plain paragraph. */
export type Markdown = string | MarkdownNode[];
/** A text, or an element's name with any argument and its children. */
export type MarkdownNode = string | [string, ...MarkdownNode[]];

export interface Index {
  /** The histories, under the conditions that they share. */
  pool: Sample;
  projects: Project[];
  isLowNeutral: boolean;
  /** How many of a review's first comments count. */
  budget: number | null;
  /** What can be known of a miss without a model. */
  reasons: Reason[];
  cases: Case[];
}

export interface Reason {
  name: string;
  label: string;
}

export interface Sample {
  name: string;
  conditions: string[];
  baseline: string;
  /** Each condition that is compared, with its own baseline. A learned one has the control. */
  baselines: [string, string][];
}

export interface Project extends Sample {
  isBenchmark: boolean;
  unmatchedName: string;
  judges: string[];
  aiSeverities: string[];
}

export interface Case {
  project: string;
  id: string;
  title: string;
  /** The page of its PR. */
  url: string | null;
  labels: string[];
  /** By judge, a letter for each condition: `j`udged, `s`ilent, `n`ot run or `f`ailed. */
  states: string[];
  references: Reference[];
}

export interface Comment {
  body: Markdown;
  path: string | null;
  line: number | null;
  severity: string | null;
}

export interface Reference extends Comment {
  author: string;
  isByBot: boolean;
  /** Its author is then the condition that wrote it. */
  isPromoted: boolean;
  category: string;
  /** As `Case.states`, with `c`aught or `m`issed in place of `j`. */
  outcomes: string[];
  /** By judge, for each condition that missed it a place in `Index.reasons`, and for the others `-`. */
  reasons: string[];
}

export interface Detail {
  diff: { files: string[]; hunks: Hunk[] } | null;
  /** By judge, then by condition. `failure` is null where the condition was not run. */
  reviews: (Review | { failure: string | null })[][];
}

export interface Hunk {
  path: string;
  header: string;
  /** Each with its number in the new file. */
  lines: [number | null, string][];
}

export interface Review {
  comments: AiComment[];
  /** The judge's, by reference comment. */
  reasonings: Markdown[];
  reviewKey: string | null;
  judgeKey: string | null;
}

export interface AiComment extends Comment {
  /** As the judge's reasoning calls it. */
  index: number;
  isMatched: boolean;
  /** The ids of the rules and precedents that it names. */
  basedOn: string[];
  /** It is then neither matched nor unmatched. */
  isBeyondBudget: boolean;
  /** The reference comments that it matched, as far as that is recorded. */
  matches: number[];
  /** What a model made of it, if it is unmatched and was sampled. */
  triage: { kind: string; reasoning: Markdown } | null;
}
