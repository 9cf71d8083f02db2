// Notes as a tree, whether they are Markdown or plain text.

export interface Node {
  type: 'root' | 'heading' | 'item' | 'text' | 'row' | 'rule' | 'code';
  /** Its own lines, counted from 0. */
  first: number;
  last: number;
  /** The last line of it and all that it holds. */
  end: number;
  /** Its own text on one line, without markers. */
  raw: string;
  children: readonly Node[];
  /** Headings: 1 to 6 as in Markdown, then `LOOSE_ENTRY` and `LOOSE`. */
  rank: number;
  indent: number;
  /** Items: the indentation, list marker and space. */
  marker: string;
  /** Items: the character between the brackets. */
  box?: string;
  /** For `Label: value`. `lead` is the label with its markup and colon, ready for a value. */
  field?: { label: string; value: string; lead: string };
  /** A rule stands between it and the heading above it. */
  belowRule?: boolean;
  /** Banners: the lines below the title. */
  subtitle?: string;
  /** Rows: their cells, and the table's header. */
  table?: { cells: string[]; header: string[] };
}

/** The rank of a plain line that opens a log entry, such as `Session 3`. */
export const LOOSE_ENTRY = 7;
/** The rank of such a line where it outranks every heading but the title. */
export const PLAIN_ENTRY = 1.5;
/** The rank of `**Bold:**`, `CAPS:` and other headings that Markdown does not know as such. */
export const LOOSE = 8;

export interface Outline {
  root: Node;
  /** Without their line ends. */
  lines: string[];
}

type Details = Partial<Pick<Node, 'children' | 'rank' | 'indent' | 'marker' | 'box' | 'field'>>;

const NO_CHILDREN: readonly Node[] = [];

/** Nodes have one shape, but for the few banners and rows, since code runs much faster on objects that do. */
export function makeNode(type: Node['type'], first: number, last: number, raw = '', rest: Details = {}): Node {
  return {
    type,
    first,
    last,
    end: last,
    raw,
    children: rest.children ?? NO_CHILDREN,
    rank: rest.rank ?? 0,
    indent: rest.indent ?? 0,
    marker: rest.marker ?? '',
    box: rest.box,
    field: rest.field,
    belowRule: false,
  };
}

/** Every node below this one, in file order. */
export function descendants(node: Node, into: Node[] = []): Node[] {
  for (const child of node.children) {
    into.push(child);
    descendants(child, into);
  }
  return into;
}

export function isProperHeading(node: Node): boolean {
  return node.type === 'heading' && node.rank < LOOSE;
}

/** The words that name a node: a heading's, or the label of a labelled line. */
export function labelOf(node: Node): string | undefined {
  return node.field?.label ?? (node.type === 'heading' ? node.raw : undefined);
}
