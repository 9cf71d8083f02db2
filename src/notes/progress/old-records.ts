// Removes the earlier records under "Handoffs", which git has. What people wrote in one stays, under its date.
import { findDate, findSessionNumber } from '../dates';
import { descendants, type Node } from '../outline/node';
import { insertBlock, spliceLines } from '../outline/splice';
import { translationsOf } from '../wording';
import type { Entry } from './entries';
import { copyOf } from './lists';
import { isAsWritten, isNested, isSigned, lastWrapped, ownLabelOf } from './own-lines';
import { readProgress, type Progress } from './read';

/** By line: what it becomes, or null if it goes. */
type Changes = Map<number, string | null>;

const TITLES = [...translationsOf('handoff'), ...translationsOf('note')];
const GAP = /^[-*=_─═\s]*$/;

/** `text` has just been given its new record. */
export function withoutOldRecords(text: string, progress: Progress): string {
  const { newest, entries } = progress.log;
  if (!newest?.isRecord) return text;
  const { lines } = progress.outline;
  const changes: Changes = new Map();
  const repeated = repeatedItems(progress);
  for (const entry of entries.filter((other) => other !== newest && isOwnRecord(other))) {
    for (const node of ownItems(entry)) {
      if (ownLabelOf(node.raw) === 'transcript') stripQuotation(node, lines, changes);
      else strip(node, lines, changes);
    }
    for (const node of entry.node.children) dropRepeated(node, repeated, changes);
    if (span(entry.node.last + 1, entry.end).every((at) => changes.get(at) === null || !lines[at]?.trim())) {
      dropEntry(entry, progress, changes);
    }
  }
  return changes.size === 0 ? text : keepingNewest(withChanges(text, lines, changes), progress, newest);
}

/** Its title has a date or a number, and Baton's one word. */
function isOwnRecord({ node, isRecord, isOwn }: Entry): boolean {
  const date = findDate(node.raw);
  const undated = date ? node.raw.slice(0, date.index) + node.raw.slice(date.index + date.length) : node.raw;
  const words = undated.replace(findSessionNumber(undated)?.text ?? '', '').replace(/\P{L}/gu, '');
  return isRecord && isOwn && TITLES.includes(words);
}

function ownItems({ node }: Entry): Node[] {
  const items = node.children.filter(({ type }) => type === 'item');
  const signed = items.filter(isSigned);
  // Anyone might write "Purpose" or "Date". Baton's stand above its signed lines, which only a note can lack.
  const isNote = translationsOf('note').some((title) => node.raw.includes(title));
  const above = items.filter(({ first }) => first < (signed[0]?.first ?? (isNote ? Infinity : 0)));
  return [...['date', 'why'].flatMap((label) => above.find(({ raw }) => ownLabelOf(raw) === label) ?? []), ...signed];
}

/** A line that someone has added to stays, since the addition may mean nothing without it. */
function strip(node: Node, lines: readonly string[], changes: Changes): void {
  const nested = node.children.filter((child) => isNested(child) && child.end === child.last);
  const gone = nested.filter((child) => isAsWritten(child, lines));
  const isUntouched = isAsWritten(node, lines) && gone.length === node.children.length;
  for (const { first, end } of isUntouched ? [node] : gone) drop(first, end, changes);
}

/** A quotation always goes. What was typed into it takes its place. */
function stripQuotation(node: Node, lines: readonly string[], changes: Changes, bullet = node.marker): void {
  const last = lastWrapped(node, lines);
  drop(node.first, last, changes);
  for (const at of span(last + 1, node.last)) changes.set(at, bullet + (lines[at] ?? '').trim());
  for (const child of node.children) {
    if (isNested(child)) stripQuotation(child, lines, changes, bullet);
    else {
      const indent = new RegExp(`^[ \\t]{0,${child.indent}}`);
      for (const at of span(child.first, child.end)) changes.set(at, (lines[at] ?? '').replace(indent, ''));
    }
  }
}

/** Each record carries forward the open items of the one before. These are the copies that a later one repeats. */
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
  // A label goes with the last thing that it lists.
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

/** It takes along the gap or rule on the side of the newest record. */
function dropEntry({ node, end }: Entry, { log, outline: { lines } }: Progress, changes: Changes): void {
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
    const kept = span(first, last).flatMap((at) => changes.get(at) ?? []);
    if (kept.length === 0 && lines[first - 1]?.trim() === '' && !lines[last + 1]?.trim()) first--;
    result = spliceLines(result, first, last - first + 1, kept);
    last = first;
  }
  return result;
}

/** The records that went may have been all that showed the list to run downwards. Of one day's, the top is the newest. */
function keepingNewest(text: string, { file, outline }: Progress, record: Entry): string {
  const { entries, newest } = readProgress(file, text).log;
  const own = entries.findLast(({ node }) => node.raw === record.node.raw);
  const top = entries.find(({ isRecord }) => isRecord);
  if (newest?.node.raw === record.node.raw || !own || !top) return text;
  const rest = spliceLines(text, own.node.first - 1, own.end - own.node.first + 2, []);
  const block = outline.lines.slice(record.node.first, record.end + 1);
  return insertBlock(rest, readProgress(file, rest).outline, top.node.first, block);
}

function drop(first: number, last: number, changes: Changes): void {
  for (const at of span(first, last)) changes.set(at, null);
}

function span(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
