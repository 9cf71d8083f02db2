// Recognizes the lines that Baton wrote in its records under "Handoffs", and removes the earlier records.
import { findDate, findSessionNumber } from '../dates';
import { descendants, type Node } from '../outline/node';
import { insertBlock, spliceLines } from '../outline/splice';
import { translationsOf, type WordingKey } from '../wording';
import type { LogEntry } from './entries';
import { copyOf } from './lists';
import { readProgress, type Progress } from './read';

/** Labels that only Baton writes. */
const RESERVED = ['check', 'changed', 'outdated', 'transcript', 'claim'] as const;
const NESTED = ['request', 'earlierRequest', 'edited', 'lastWords', 'claimed'] as const;
const LABELS = [...RESERVED, ...NESTED, 'why', 'date', 'earlierState'] as const;

export type Label = (typeof LABELS)[number];

/** The format of each label's value, unless it is free text. A value that does not match was edited by hand. */
const VALUES: Partial<Record<Label, RegExp>> = {
  changed: /^(?:`[^`]+`(?:, | and |$))+(?:\d+ more)?$/,
  check: new RegExp(
    `^(?:.*, )?(?:${[
      'passed, \\d+ of \\d+ pass(?:, \\d+ skipped)?\\.',
      'exit 0, no tests seen\\.',
      'not run \\(.*\\)\\.',
      'failed \\(red\\), .*\\.',
      `(?:${anyOf('passed', 'failed', 'not-run', 'noTests')})(?: \\d+/\\d+)?(?:。(?:${anyOf('newFailures')}).*)?`,
    ].join('|')})$`,
  ),
  date: /^\d{4}-\d\d-\d\d$/,
};
const LEADS = LABELS.map((label) => ({
  label,
  // A transcript label names its session in parentheses.
  pattern: new RegExp(`^(?:${anyOf(label)})${label === 'transcript' ? '(?: \\([^)]*\\))?' : ''}[:：] ?`),
}));
const FORMATTER_WIDTHS = [72, 80, 100, 120];

function anyOf(...words: WordingKey[]): string {
  return words.flatMap(translationsOf).join('|').replace(/[()]/g, '\\$&');
}

/** The Baton label that starts a list item's text, in any language. */
export function batonLabelOf(raw: string): Label | undefined {
  return LEADS.find(({ pattern }) => pattern.test(raw))?.label;
}

export function hasReservedLabel({ raw }: Node): boolean {
  return RESERVED.some((label) => label === batonLabelOf(raw));
}

/** A line that Baton writes only below a reserved label. */
export function isNested({ raw }: Node): boolean {
  return NESTED.some((label) => label === batonLabelOf(raw));
}

/** Whether an item that Baton wrote is unedited. */
function isUnedited(node: Node, lines: readonly string[]): boolean {
  const lead = LEADS.find(({ pattern }) => pattern.test(node.raw));
  const shape = lead && VALUES[lead.label];
  return shape ? shape.test(node.raw.replace(lead.pattern, '')) : lastWrapped(node, lines) === node.last;
}

/** The last line that a formatter wrapped. Baton writes one line, and formatters break only at a full line. */
function lastWrapped({ first, last }: Node, lines: readonly string[]): number {
  const isFull = (index: number): boolean => {
    const { length } = lines[index] ?? '';
    const word = /\S+/.exec(lines[index + 1] ?? '')?.[0] ?? '';
    return FORMATTER_WIDTHS.some((width) => length <= width && length + 1 + word.length > width);
  };
  let end = first;
  while (end < last && isFull(end)) end++;
  return end;
}

/** Maps a line index to its new text, or to null to delete the line. */
type Changes = Map<number, string | null>;

const TITLES = (['handoff', 'note', 'merged'] as const).flatMap(translationsOf).map(lettersOf);
const GAP = /^[-*=_─═\s]*$/;

/** Removes the records before the one just added, since git has them. Text that people added to them stays. */
export function withoutOldRecords(text: string, progress: Progress): string {
  const { newest, entries } = progress.log;
  if (!newest?.isRecord) return text;
  const { lines } = progress.outline;
  const changes: Changes = new Map();
  const repeated = repeatedItems(progress);
  for (const entry of entries.filter((other) => other !== newest && isOwnRecord(other))) {
    for (const node of ownItems(entry)) {
      if (batonLabelOf(node.raw) === 'transcript') stripQuotation(node, lines, changes);
      else strip(node, lines, changes);
    }
    for (const node of entry.node.children) dropRepeated(node, repeated, changes);
    if (lineRange(entry.node.last + 1, entry.end).every((at) => changes.get(at) === null || !lines[at]?.trim())) {
      dropEntry(entry, progress, changes);
    }
  }
  return changes.size === 0 ? text : keepingNewest(withChanges(text, lines, changes), progress, newest);
}

/** Whether the title is only a date or session number plus one of Baton's titles. */
function isOwnRecord({ node, isRecord, isOwn }: LogEntry): boolean {
  const date = findDate(node.raw);
  const undated = date ? node.raw.slice(0, date.index) + node.raw.slice(date.index + date.length) : node.raw;
  return isRecord && isOwn && TITLES.includes(lettersOf(undated.replace(findSessionNumber(undated)?.text ?? '', '')));
}

function lettersOf(text: string): string {
  return text.replace(/\P{L}/gu, '');
}

function ownItems({ node }: LogEntry): Node[] {
  const items = node.children.filter(({ type }) => type === 'item');
  const reserved = items.filter(hasReservedLabel);
  // Anyone can write "Purpose" or "Date". Baton's come before its reserved labels, which only a note lacks.
  const isNote = translationsOf('note').some((title) => node.raw.includes(title));
  const above = items.filter(({ first }) => first < (reserved[0]?.first ?? (isNote ? Infinity : 0)));
  return [
    ...['date', 'why'].flatMap((label) => above.find(({ raw }) => batonLabelOf(raw) === label) ?? []),
    ...reserved,
  ];
}

/** Removes an item that Baton wrote, unless someone added to it: the addition may depend on it. */
function strip(node: Node, lines: readonly string[], changes: Changes): void {
  const nested = node.children.filter((child) => isNested(child) && child.end === child.last);
  const gone = nested.filter((child) => isUnedited(child, lines));
  const isUntouched = isUnedited(node, lines) && gone.length === node.children.length;
  for (const { first, end } of isUntouched ? [node] : gone) drop(first, end, changes);
}

/** Always removes a transcript quotation, and keeps only the lines that someone added to it. */
function stripQuotation(node: Node, lines: readonly string[], changes: Changes, bullet = node.marker): void {
  const last = lastWrapped(node, lines);
  drop(node.first, last, changes);
  for (const at of lineRange(last + 1, node.last)) changes.set(at, bullet + (lines[at] ?? '').trim());
  for (const child of node.children) {
    if (isNested(child)) stripQuotation(child, lines, changes, bullet);
    else {
      const indent = new RegExp(`^[ \\t]{0,${child.indent}}`);
      for (const at of lineRange(child.first, child.end)) changes.set(at, (lines[at] ?? '').replace(indent, ''));
    }
  }
}

/** Each record copies the previous record's open items. Returns the copies that a later record repeats. */
function repeatedItems(progress: Progress): Set<Node> {
  const { groups, log } = progress;
  const lists = groups.filter(({ kind, entry }) => entry && ['doing', 'issues', 'next', 'later'].includes(kind));
  const groupOf = new Map(lists.flatMap((group) => group.members.map((member) => [member, group] as const)));
  const seen = new Set<string>();
  const repeated = new Set<Node>();
  for (const entry of log.newestFirst ? log.entries : log.entries.toReversed()) {
    const open = descendants(entry.node).filter((node) => !node.table && (groupOf.has(node) || node.box === ' '));
    const copies = open.map((node) => {
      const group = groupOf.get(node);
      const raw = node === group?.node ? (node.field?.value ?? '') : node.raw;
      return { node, key: JSON.stringify(copyOf(progress, { raw, node, group })) };
    });
    for (const { node, key } of copies) if (seen.has(key)) repeated.add(node);
    for (const { key } of copies) seen.add(key);
  }
  // Remove a label only if all its items are removed.
  for (const { node, members } of lists) {
    if (!members.includes(node) && node.children.every((child) => repeated.has(child))) repeated.add(node);
    else if (node.children.some((child) => !repeated.has(child))) repeated.delete(node);
  }
  return repeated;
}

function dropRepeated(node: Node, repeated: ReadonlySet<Node>, changes: Changes): void {
  if (repeated.has(node)) drop(node.first, node.end, changes);
  else for (const child of node.children) dropRepeated(child, repeated, changes);
}

/** Also removes the blank lines or rule on the side that faces the newest record. */
function dropEntry({ node, end }: LogEntry, { log, outline: { lines } }: Progress, changes: Changes): void {
  const step = node.first < (log.newest?.node.first ?? 0) ? 1 : -1;
  const isGap = (at: number): boolean =>
    GAP.test(lines[at] ?? 'end') && !log.entries.some((other) => other.node.first <= at && at <= other.node.last);
  drop(node.first, end, changes);
  for (let at = step > 0 ? end + 1 : node.first - 1; isGap(at); at += step) changes.set(at, null);
}

function withChanges(text: string, lines: readonly string[], changes: Changes): string {
  let result = text;
  for (let last = lines.length - 1; last >= 0; last--) {
    if (!changes.has(last)) continue;
    let first = last;
    while (changes.has(first - 1)) first--;
    const kept = lineRange(first, last).flatMap((at) => changes.get(at) ?? []);
    if (kept.length === 0 && lines[first - 1]?.trim() === '' && !lines[last + 1]?.trim()) first--;
    result = spliceLines(result, first, last - first + 1, kept);
    last = first;
  }
  return result;
}

/** Removing records can hide the list's direction. If `record` is no longer read as newest, move it to the top. */
function keepingNewest(text: string, { file, outline }: Progress, record: LogEntry): string {
  const { entries, newest } = readProgress(file, text).log;
  const own = entries.findLast(({ node }) => node.raw === record.node.raw);
  const top = entries.find(({ isRecord }) => isRecord);
  if (newest?.node.raw === record.node.raw || !own || !top) return text;
  const rest = spliceLines(text, own.node.first - 1, own.end - own.node.first + 2, []);
  const block = outline.lines.slice(record.node.first, record.end + 1);
  return insertBlock(rest, readProgress(file, rest).outline, top.node.first, block);
}

function drop(first: number, last: number, changes: Changes): void {
  for (const at of lineRange(first, last)) changes.set(at, null);
}

function lineRange(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
