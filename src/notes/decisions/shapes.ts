// Finds the entries of a decision log. Shapes are tried from the most telling to the least, and a log keeps to one.
import { findDate, leadingDate } from '../dates';
import { descendants, isProperHeading, labelOf, type Node } from '../outline/node';
import { fieldKindOf, isPlaceholder, sectionKindOf, type FieldKind } from '../vocabulary';
import { ID, isTemplate, wordsOf } from './title';

const ASIDE =
  /^\W*(?:\d+[.)] )?(?:(?:\w+ )?(?:template|format)\b|(?:table of )?contents|toc$|index$|how to |usage$|about\b|overview|introduction|purpose|summary|references|see also|change ?log|revision history|legend|example|open (?:questions|decisions|items|issues)|pending|future|deferred|undecided|what (?:i|we)(?: would|'d) |notes?$|模板|[范範]本|格式|目[录錄]|索引|[说說]明|概述|待[定决決]|尚未|テンプレート|目次)/i;

export interface Candidate {
  node: Node;
  /** Its title as written. */
  raw: string;
  /** The heading above it that holds only its date. */
  dateHeading?: Node;
  /** Its "Decision" heading or label, where entries have no heading of their own. */
  label?: Node;
  /** Where its fields are, if not below it. */
  body?: Node[];
}

export function findEntries(scope: Node): Candidate[] {
  const real = (candidates: Candidate[]): Candidate[] =>
    candidates.filter(({ raw }) => !isTemplate(raw) && !isPlaceholder(raw));
  // Entries that bear no mark are looked for only under "Decisions", where a file has such a section among others.
  const homes = descendants(scope).filter(
    (node) =>
      isProperHeading(node) &&
      node.rank > 1 &&
      sectionKindOf(node.raw) === 'decisions' &&
      !fieldKind(node) &&
      node.children.length > 0,
  );
  const home =
    homes.length > 0
      ? { ...scope, children: homes.filter((node, index) => node.first > (homes[index - 1]?.end ?? -1)) }
      : scope;
  const [tagged, bare] = [real(withAppended(scope, marked(scope))), real(titled(home))];
  // A date in one title of many does not make the others any less decisions.
  const nodes = new Set(bare.map(({ node }) => node));
  const isIncidental =
    tagged.length * 3 <= bare.length &&
    tagged.every(({ node }) => nodes.has(node) && !ID.test(node.raw) && !leadingDate(node.raw));
  const rows = real(tabled(scope));
  if (tagged.length > 0 && !isIncidental) return withOwnRows(tagged, rows);
  // What stands around an empty "Decision" heading is a template's preamble.
  if (
    descendants(scope).some((node) => node.type === 'heading' && node.rank > 1 && /^decision$/i.test(node.raw)) &&
    bare.length === 0
  ) {
    return [];
  }
  // Headings above lists of numbered decisions are only their topics.
  const bullets = real(listed(home));
  const numbered = bullets.filter(({ raw }) => ID.test(raw));
  return (
    [rows, numbered.length > Math.max(1, bare.length) ? numbered : [], bare, bullets].find(
      ({ length }) => length > 0,
    ) ?? []
  );
}

/** A table beside headed entries sums them up, but for rows whose id no heading has. */
function withOwnRows(entries: Candidate[], rows: readonly Candidate[]): Candidate[] {
  const idOf = (text: string): string | undefined =>
    ID.exec(text)?.[1]
      ?.toLowerCase()
      .replace(/[^\p{L}\d]|(?<!\d)0+/gu, '');
  const headed = new Set(entries.map(({ raw }) => idOf(raw)));
  const own = headed.has(undefined)
    ? []
    : rows.filter(({ node }) => {
        const id = idOf(node.table?.cells[0] ?? '');
        return (
          id !== undefined &&
          !headed.has(id) &&
          !entries.some((entry) => entry.node.first < node.first && node.first <= entry.node.end)
        );
      });
  return [...entries, ...own].sort((a, b) => a.node.first - b.node.first);
}

function fieldKind(node: Node): FieldKind | undefined {
  const label = labelOf(node);
  // "Decisions" heads a section of them; "Decision" is one.
  return label === undefined || (isProperHeading(node) && /decisions\W*$/i.test(label))
    ? undefined
    : fieldKindOf(label, true);
}

function isAside(node: Node): boolean {
  if (node.type !== 'heading') return false;
  return (
    isTemplate(node.raw) ||
    ASIDE.test(node.raw) ||
    ['next', 'later', 'issues', 'lessons'].includes(sectionKindOf(node.raw, true) ?? '')
  );
}

function holdsEntries(node: Node): boolean {
  return node.children.some((child) => isProperHeading(child) && !fieldKind(child));
}

function isOnlyTitle(parent: Node, node: Node): boolean {
  return parent.type === 'root' && node.rank === 1 && parent.children.filter(isProperHeading).length === 1;
}

/** Entries that say what they are: by an id, a date, a date above them, or the word "Decision". */
function marked(parent: Node, dateHeading?: Node): Candidate[] {
  const title = parent.children.find((node) => node.rank === 1);
  const isTitled = title !== undefined && isOnlyTitle(parent, title) && title.children.some(isProperHeading);
  return parent.children.flatMap((node, index): Candidate[] => {
    if (node === title && isTitled) return marked(node);
    if (node.type !== 'heading') return fieldKind(node) === 'decision' ? labelled(parent, index, dateHeading) : [];
    if (ID.test(node.raw)) return [{ node, raw: node.raw, dateHeading }];
    if (isDatedTitle(node)) {
      return node.children.some((child) => isProperHeading(child) && ID.test(child.raw))
        ? marked(node, node)
        : [{ node, raw: node.raw, dateHeading }];
    }
    if (isAside(node)) return [];
    if (findDate(node.raw)) return underDate(node);
    if (fieldKind(node) === 'decision' && !holdsEntries(node)) return labelled(parent, index, dateHeading);
    // "## Use Postgres", with "Decision: …" below it, is one entry whose title is the heading.
    const isEntry =
      isProperHeading(node) &&
      !isOnlyTitle(parent, node) &&
      sectionKindOf(node.raw) !== 'decisions' &&
      !holdsEntries(node) &&
      node.children.filter((child) => fieldKind(child) === 'decision').length === 1;
    return isEntry ? [{ node, raw: node.raw, dateHeading }] : marked(node, dateHeading);
  });
}

function isDatedTitle(heading: Node): boolean {
  const words = wordsOf(heading.raw);
  const isSection = sectionKindOf(words, true) === 'decisions';
  return (
    findDate(heading.raw) !== undefined &&
    words !== '' &&
    !isSection &&
    (leadingDate(heading.raw) !== undefined || isProperHeading(heading))
  );
}

function underDate(dateHeading: Node): Candidate[] {
  const titles = dateHeading.children.filter(
    (node) =>
      node.type === 'heading' &&
      !isAside(node) &&
      (!fieldKind(node) || (fieldKind(node) === 'decision' && node.field?.value)),
  );
  if (titles.length > 0) return titles.map((node) => ({ node, raw: node.raw, dateHeading }));
  const labelledOnes = marked(dateHeading, dateHeading);
  return labelledOnes.length > 0
    ? labelledOnes
    : listed(dateHeading).map((candidate) => ({ ...candidate, dateHeading }));
}

/** "Decision" with its words after the colon, on the next line, or as a list; its fields follow as siblings. */
function labelled({ children: siblings }: Node, index: number, dateHeading: Node | undefined): Candidate[] {
  const label = siblings[index];
  if (!label) return [];
  let end = index + 1;
  for (
    let node = siblings[end];
    node && fieldKind(node) !== 'decision' && (fieldKind(node) ?? node.type !== 'heading');
  ) {
    node = siblings[++end];
  }
  const body = [...label.children, ...siblings.slice(index + 1, end)];
  const node = { ...label, end: body.at(-1)?.end ?? label.end };
  if (label.field?.value) return [{ node, raw: label.field.value, dateHeading, label, body }];
  const words = label.children.filter(
    (child) => child.type !== 'code' && child.type !== 'row' && !fieldKind(child) && !isPlaceholder(child.raw),
  );
  const [first] = words;
  if (first && !/decisions|记录|記錄/i.test(label.raw) && (first.type !== 'item' || words.length === 1)) {
    return [{ node, raw: first.raw, dateHeading, label, body }];
  }

  // A list of decisions may be followed by a list of as many reasons.
  const entries = words.filter((child) => child.type === 'item' || ID.test(child.raw));
  const rationale = body.find((child) => fieldKind(child) === 'reason');
  const unexplained = entries.filter((child) => !child.children.some((inner) => fieldKind(inner) === 'reason'));
  const reasons = new Map(
    rationale?.children.length === unexplained.length
      ? unexplained.map((child, position) => [
          child,
          { ...rationale, children: rationale.children.slice(position, position + 1) },
        ])
      : [],
  );
  return entries.map((child) => ({
    node: child,
    raw: child.raw,
    dateHeading,
    body: [...child.children, reasons.get(child) ?? []].flat(),
  }));
}

/** Memory banks start with untitled blocks, and then get a stamped line for each further decision. */
function withAppended(scope: Node, entries: Candidate[]): Candidate[] {
  const nodes = descendants(scope);
  const start = nodes.findIndex((node) => isProperHeading(node) && /^decision$/i.test(node.raw));
  if (start < 0 || entries.some(({ node, label }) => node.type === 'heading' && !label)) return entries;
  const known = new Set(entries.map(({ raw }) => raw));
  const appended = nodes.flatMap((node, index) => {
    const isStamped =
      index > start && node.type === 'text' && node.indent === 0 && /^\[\d{4}-/.test(node.raw) && !known.has(node.raw);
    const following = nodes[index + 1];
    // A stamped line right above a block announces that block.
    return isStamped && !(following && fieldKind(following) === 'decision') ? [{ node, raw: node.raw }] : [];
  });
  return [...entries, ...appended].sort((a, b) => a.node.first - b.node.first);
}

function tabled(scope: Node): Candidate[] {
  return scope.children.flatMap((node): Candidate[] => {
    if (!node.table) return isAside(node) ? [] : tabled(node);
    const cell = node.table.cells[node.table.header.findIndex((name) => fieldKindOf(name, true) === 'decision')];
    return node.type === 'row' && cell ? [{ node, raw: cell }] : [];
  });
}

/** Bare titles: the innermost headings. Where most are numbered, the others are not entries. */
function titled(scope: Node): Candidate[] {
  const headings = (parent: Node): Node[] =>
    parent.children
      .filter((node) => isProperHeading(node) && !isAside(node))
      .flatMap((node) => [node, ...headings(node)]);
  const title = scope.children.find((node) => node.rank === 1);
  const isTitle = (node: Node): boolean => node === title && isOnlyTitle(scope, node);
  const titles = headings(scope).filter(
    (node) => !isTitle(node) && !fieldKind(node) && sectionKindOf(node.raw) !== 'decisions' && !holdsEntries(node),
  );
  const numbered = titles.filter(({ raw }) => /^\d+[.)、]/.test(raw));
  return (numbered.length * 2 > titles.length ? numbered : titles).map((node) => ({ node, raw: node.raw }));
}

function listed(scope: Node): Candidate[] {
  return scope.children.flatMap((node): Candidate[] => {
    if (node.type === 'heading') return isAside(node) ? [] : listed(node);
    const isEntry =
      node.type === 'item' || (node.type === 'text' && (leadingDate(node.raw) !== undefined || ID.test(node.raw)));
    return isEntry && !fieldKind(node) ? [{ node, raw: node.raw }] : [];
  });
}
