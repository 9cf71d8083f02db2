// Notes as a tree, whether they are Markdown or plain text.

export interface Node {
  type: 'root' | 'heading' | 'item' | 'text' | 'row' | 'rule' | 'code';
  /** The node's own lines, without its children, counted from 0. */
  first: number;
  last: number;
  /** The last line, including its children. */
  end: number;
  /** The node's own text on one line, without markers. */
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
  /** There is a horizontal rule between the node and the heading above it. */
  belowRule?: boolean;
  /** Banners: the lines below the title. */
  subtitle?: string;
  /** Rows: their cells, and the table's header. */
  table?: { cells: string[]; header: string[] };
}

/** The rank of a plain line that opens a log entry, such as `Session 3`. */
export const LOOSE_ENTRY = 7;
/** The rank of a `LOOSE_ENTRY` line that outranks every heading except the title. */
export const PLAIN_ENTRY = 1.5;
/** The rank of `**Bold:**`, `CAPS:` and other headings that are not Markdown headings. */
export const LOOSE = 8;

export interface Outline {
  root: Node;
  /** Without their line ends. */
  lines: string[];
}

type Details = Partial<Pick<Node, 'children' | 'rank' | 'indent' | 'marker' | 'box' | 'field'>>;

const NO_CHILDREN: readonly Node[] = [];

/** Gives all nodes the same object shape, except banners and rows, because V8 is much faster with one shape. */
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

/** A heading's text, or the label of a `Label: value` line. */
export function labelOf(node: Node): string | undefined {
  return node.field?.label ?? (node.type === 'heading' ? node.raw : undefined);
}

/** The number at the start of the line of a list item, a heading or a row. */
export const ORDINAL = /^([\s#*>|]*)(\d{1,4})(?=[.)](?!\d)|[、．）]|\s*\|)/;

/** Splits a table's row at each bar that is not escaped. The parts keep their padding, so they join to the same row. */
export function splitAtBars(row: string): string[] {
  return row.split(/(?<!\\)\|/);
}
