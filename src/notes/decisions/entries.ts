// Finds the entries of a decision log. A log uses one format, and the most distinctive formats are tried first.
import { findDate, leadingDate } from '../dates';
import { descendants, isProperHeading, labelOf, type Node } from '../outline/node';
import { fieldKindOf, isPlaceholder, sectionKindOf, type FieldKind } from '../vocabulary';
import { ID, isTemplate, wordsOf } from './fields';

const ASIDE =
  /^\W*(?:\d+[.)] )?(?:(?:\w+ )?(?:template|format)\b|(?:table of )?contents|toc$|index$|how to |usage$|about\b|overview|introduction|purpose|summary|references|see also|change ?log|revision history|legend|example|open (?:questions|decisions|items|issues)|pending|future|deferred|undecided|what (?:i|we)(?: would|'d) |notes?$|模板|[范範]本|格式|目[录錄]|索引|[说說]明|概述|待[定决決]|尚未|テンプレート|目次)/i;

export interface DecisionCandidate {
  node: Node;
  raw: string;
  /** The heading above the entry, if that heading is only a date. */
  dateHeading?: Node;
  /** The "Decision" heading or label, in logs whose entries have no heading of their own. */
  label?: Node;
  /** The nodes that contain the fields, if they are not the children of `node`. */
  body?: Node[];
}

export function findEntries(scope: Node): DecisionCandidate[] {
  const real = (candidates: DecisionCandidate[]): DecisionCandidate[] =>
    candidates.filter(({ raw }) => !isTemplate(raw) && !isPlaceholder(raw));
  // If the file has a "Decisions" section, look for unmarked entries only there.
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
  const [tagged, bare] = [real(withAppended(scope, markedEntries(scope))), real(titledEntries(home))];
  // If only a few of many titles contain a date, the undated titles are decisions too.
  const nodes = new Set(bare.map(({ node }) => node));
  const isIncidental =
    tagged.length * 3 <= bare.length &&
    tagged.every(({ node }) => nodes.has(node) && !ID.test(node.raw) && !leadingDate(node.raw));
  const rows = real(tableEntries(scope));
  if (tagged.length > 0 && !isIncidental) return withOwnRows(tagged, rows);
  // The text around an empty "Decision" heading is a template's preamble.
  const isLabel = (node: Node): boolean => node.type === 'heading' && node.rank > 1 && /^decision$/i.test(node.raw);
  if (bare.length === 0 && descendants(scope).some(isLabel)) return [];
  // Headings above lists of numbered decisions are topics, not entries.
  const bullets = real(listEntries(home));
  const numbered = bullets.filter(({ raw }) => ID.test(raw));
  const formats = [rows, numbered.length > Math.max(1, bare.length) ? numbered : [], bare, bullets];
  return formats.find(({ length }) => length > 0) ?? [];
}

/** A table beside entries with headings is a summary of them. Only rows with a new id are added. */
function withOwnRows(entries: DecisionCandidate[], rows: readonly DecisionCandidate[]): DecisionCandidate[] {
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
  // "Decisions" is a section heading, while "Decision" is the label of one entry.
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

function containsEntries(node: Node): boolean {
  return node.children.some((child) => isProperHeading(child) && !fieldKind(child));
}

function isOnlyTitle(parent: Node, node: Node): boolean {
  return parent.type === 'root' && node.rank === 1 && parent.children.filter(isProperHeading).length === 1;
}

/** Entries marked by an id, a date, a date heading above them, or the word "Decision". */
function markedEntries(parent: Node, dateHeading?: Node): DecisionCandidate[] {
  const title = parent.children.find((node) => node.rank === 1);
  const isTitled = title !== undefined && isOnlyTitle(parent, title) && title.children.some(isProperHeading);
  return parent.children.flatMap((node, index): DecisionCandidate[] => {
    if (node === title && isTitled) return markedEntries(node);
    if (node.type !== 'heading') {
      return fieldKind(node) === 'decision' ? labelledEntries(parent, index, dateHeading) : [];
    }
    if (ID.test(node.raw)) return [{ node, raw: node.raw, dateHeading }];
    if (isDatedTitle(node)) {
      return node.children.some((child) => isProperHeading(child) && ID.test(child.raw))
        ? markedEntries(node, node)
        : [{ node, raw: node.raw, dateHeading }];
    }
    if (isAside(node)) return [];
    if (findDate(node.raw)) return underDate(node);
    if (fieldKind(node) === 'decision' && !containsEntries(node)) return labelledEntries(parent, index, dateHeading);
    // "## Use Postgres", with "Decision: …" below it, is one entry whose title is the heading.
    const isEntry =
      isProperHeading(node) &&
      !isOnlyTitle(parent, node) &&
      sectionKindOf(node.raw) !== 'decisions' &&
      !containsEntries(node) &&
      node.children.filter((child) => fieldKind(child) === 'decision').length === 1;
    return isEntry ? [{ node, raw: node.raw, dateHeading }] : markedEntries(node, dateHeading);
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

function underDate(dateHeading: Node): DecisionCandidate[] {
  const titles = dateHeading.children.filter(
    (node) =>
      node.type === 'heading' &&
      !isAside(node) &&
      (!fieldKind(node) || (fieldKind(node) === 'decision' && node.field?.value)),
  );
  if (titles.length > 0) return titles.map((node) => ({ node, raw: node.raw, dateHeading }));
  const labelledOnes = markedEntries(dateHeading, dateHeading);
  return labelledOnes.length > 0
    ? labelledOnes
    : listEntries(dateHeading).map((candidate) => ({ ...candidate, dateHeading }));
}

/** "Decision" with its text after the colon, on the next line or as a list. Its fields follow as siblings. */
function labelledEntries(
  { children: siblings }: Node,
  index: number,
  dateHeading: Node | undefined,
): DecisionCandidate[] {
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

  // A list of decisions may be followed by a list with one reason for each.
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

/** Memory bank logs start with untitled blocks, followed by one timestamped line for each later decision. */
function withAppended(scope: Node, entries: DecisionCandidate[]): DecisionCandidate[] {
  const nodes = descendants(scope);
  const start = nodes.findIndex((node) => isProperHeading(node) && /^decision$/i.test(node.raw));
  if (start < 0 || entries.some(({ node, label }) => node.type === 'heading' && !label)) return entries;
  const known = new Set(entries.map(({ raw }) => raw));
  const appended = nodes.flatMap((node, index) => {
    const isStamped =
      index > start && node.type === 'text' && node.indent === 0 && /^\[\d{4}-/.test(node.raw) && !known.has(node.raw);
    const following = nodes[index + 1];
    // A timestamped line directly above a block belongs to that block.
    return isStamped && !(following && fieldKind(following) === 'decision') ? [{ node, raw: node.raw }] : [];
  });
  return [...entries, ...appended].sort((a, b) => a.node.first - b.node.first);
}

function tableEntries(scope: Node): DecisionCandidate[] {
  return scope.children.flatMap((node): DecisionCandidate[] => {
    if (!node.table) return isAside(node) ? [] : tableEntries(node);
    const cell = node.table.cells[node.table.header.findIndex((name) => fieldKindOf(name, true) === 'decision')];
    return node.type === 'row' && cell ? [{ node, raw: cell }] : [];
  });
}

/** Entries with only a title: the innermost headings. If most are numbered, the rest are ignored. */
function titledEntries(scope: Node): DecisionCandidate[] {
  const headings = (parent: Node): Node[] =>
    parent.children
      .filter((node) => isProperHeading(node) && !isAside(node))
      .flatMap((node) => [node, ...headings(node)]);
  const title = scope.children.find((node) => node.rank === 1);
  const isTitle = (node: Node): boolean => node === title && isOnlyTitle(scope, node);
  const titles = headings(scope).filter(
    (node) => !isTitle(node) && !fieldKind(node) && sectionKindOf(node.raw) !== 'decisions' && !containsEntries(node),
  );
  const numbered = titles.filter(({ raw }) => /^[*~]*\d+[.)、]/.test(raw));
  return (numbered.length * 2 > titles.length ? numbered : titles).map((node) => ({ node, raw: node.raw }));
}

function listEntries(scope: Node): DecisionCandidate[] {
  return scope.children.flatMap((node): DecisionCandidate[] => {
    if (node.type === 'heading') return isAside(node) ? [] : listEntries(node);
    const isEntry =
      node.type === 'item' || (node.type === 'text' && (leadingDate(node.raw) !== undefined || ID.test(node.raw)));
    return isEntry && !fieldKind(node) ? [{ node, raw: node.raw }] : [];
  });
}
