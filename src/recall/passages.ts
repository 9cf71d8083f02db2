// Splits each kind of text into the passages that a search finds: an item with its details, a paragraph or a decision.
import { FileError } from '../base/errors';
import { stringAt, tryParse } from '../base/json';
import { linesOf, oneLine } from '../base/text';
import { findDate } from '../notes/dates';
import { decisionsIn, readDecisions, type Decision } from '../notes/decisions/read';
import { scanBlocks } from '../notes/outline/blocks';
import { descendants, type Node, type Outline } from '../notes/outline/node';
import { readOutline } from '../notes/regroup';
import { fieldKindOf, sectionKindOf } from '../notes/vocabulary';

export interface TextBlock {
  /** Counted from 0. */
  line: number;
  /** As written. Only code has line breaks. */
  raw: string;
  isCode?: true;
  /** The character in its check box. */
  box?: string;
  /** The column names, for a table row. */
  header?: string[];
}

export interface NotePassage {
  /** The text of all its blocks, for a quick match. */
  text: string;
  /** The first block is the title. */
  blocks: TextBlock[];
  /** The headings and long items above the passage, the nearest last. */
  under: string[];
  /** The blocks that follow and explain the passage. They are shown with it, but searched separately. */
  followUp: TextBlock[];
  decision?: Pick<Decision, 'date' | 'superseded'>;
}

/** The details of a longer item are passages of their own. */
const LONG_ITEM = 600;
const MAX_FOLLOW_UP = 6;

/** Returns only the passages with a block that passes `isWanted`. */
export function passagesOf(
  { root, lines }: Outline,
  decisions: readonly Decision[],
  isWanted: (text: string) => boolean,
): NotePassage[] {
  const decided = new Map(decisions.map(({ line, date, superseded }) => [line - 1, { date, superseded }]));
  const topHeadings = root.children.filter(({ rank }) => rank === 1);
  const title = topHeadings.length === 1 && !findDate(topHeadings[0]?.raw ?? '') ? topHeadings[0] : undefined;
  const passages: NotePassage[] = [];
  const walk = ({ children }: Node, under: string[]): void => {
    children.forEach((node, index) => {
      const decision = decided.get(node.first);
      const isWhole = decision !== undefined || (isOnePassage(node) && lengthOf(node) <= LONG_ITEM);
      const nodes = isWhole ? descendants(node, [node]) : [node];
      if (nodes.some((part) => isWanted(rawOf(part, lines)))) {
        const followUp = decision ? [] : isWhole ? reasonsAfter(children, index) : openingOf(node);
        const passage = passageOf(blocksOf(nodes, lines), { under, followUp: blocksOf(followUp, lines), decision });
        if (passage.text) passages.push(passage);
      }
      if (!isWhole) walk(node, node === title ? under : [...under, node.raw]);
    });
  };
  walk(root, []);
  return passages;
}

export function withFollowUp({ blocks, followUp }: NotePassage): TextBlock[] {
  return [...blocks, ...followUp];
}

function passageOf(
  blocks: TextBlock[],
  { under = [], followUp = [], decision }: Partial<NotePassage> = {},
): NotePassage {
  return { text: blocks.map(({ raw }) => raw).join('\n'), blocks, under, followUp, decision };
}

/** Omits table headers, since each row carries its column names. */
export function blocksOf(nodes: readonly Node[], lines: readonly string[]): TextBlock[] {
  return nodes
    .filter(({ type, table }) => type !== 'rule' && !(type === 'code' && table))
    .map((node) => ({
      line: node.first,
      raw: rawOf(node, lines),
      isCode: node.type === 'code' || undefined,
      box: node.box,
      header: node.table?.header,
    }));
}

function rawOf({ type, first, last, raw, subtitle }: Node, lines: readonly string[]): string {
  if (type === 'code') return lines.slice(first, last + 1).join('\n');
  return subtitle ? `${raw} ${subtitle}` : raw;
}

/** Whether a node and its children form one passage. A section does only if it is a set of fields with a reason. */
function isOnePassage({ type, children }: Node): boolean {
  return type !== 'heading' || (children.some(isReason) && children.every(({ field }) => field));
}

function isReason(node: Node | undefined): boolean {
  return node?.field !== undefined && namesReason(node.field.label);
}

export function namesReason(label: string): boolean {
  return ['reason', 'rejected'].includes(fieldKindOf(label, true) ?? '');
}

function lengthOf({ raw, children }: Node): number {
  return children.reduce((length, child) => length + lengthOf(child), raw.length);
}

function openingOf({ children }: Node): Node[] {
  const nodes: Node[] = [];
  for (const child of children) {
    if (nodes.push(child, ...openingOf(child)) >= MAX_FOLLOW_UP) break;
  }
  return nodes.slice(0, MAX_FOLLOW_UP);
}

/** The "Why: …" and "Rejected: …" right below a line. */
function reasonsAfter(siblings: readonly Node[], index: number): Node[] {
  let end = index + 1;
  while (isReason(siblings[end])) end++;
  return siblings.slice(index + 1, end);
}

/** Returns the passages of a parsed text. It may skip those that fail `isWanted`. */
export type PassageFinder = (isWanted: (text: string) => boolean) => NotePassage[];

const ISSUE_FIELDS = ['title', 'close_reason', 'description', 'design', 'notes'];

export function parseNotes(text: string, file: string): PassageFinder {
  const decisionsBelow = ({ children }: Node): Decision[] =>
    children
      .filter(({ type }) => type === 'heading')
      .flatMap((node) =>
        sectionKindOf(node.raw) === 'decisions' ? decisionsIn(file, node, false) : decisionsBelow(node),
      );
  return parseOutline(text, () => {
    const outline = readOutline(file, text);
    return { outline, items: decisionsBelow(outline.root) };
  });
}

export function parseLog(text: string, file: string): PassageFinder {
  return parseOutline(text, () => readDecisions(file, text));
}

/** A text that cannot be parsed is searched line by line. */
function parseOutline(text: string, parse: () => { outline: Outline; items: Decision[] }): PassageFinder {
  try {
    const { outline, items } = parse();
    return (isWanted) => passagesOf(outline, items, isWanted);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return () => linesOf(text).map((raw, line) => passageOf([{ line, raw }]));
  }
}

/** An architecture decision record is one passage, which begins at its title. */
export function parseRecord(text: string, { date, superseded }: Decision): PassageFinder {
  const lines = linesOf(text);
  const nodes = scanBlocks(lines, false);
  const title = nodes.findIndex(({ type }) => type !== 'code');
  return () => [passageOf(blocksOf(nodes.slice(title), lines), { decision: { date, superseded } })];
}

/** Each line of a Beads file is an issue, with the reason why it was closed. */
export function parseIssues(text: string): PassageFinder {
  const passages = linesOf(text).map((json, line) => {
    const issue = tryParse(json);
    const [title = '', ...details] = ISSUE_FIELDS.flatMap((name) => stringAt(issue, name) ?? []).map(oneLine);
    const id = stringAt(issue, 'id');
    const box = stringAt(issue, 'status') === 'closed' ? 'x' : ' ';
    return passageOf([
      { line, raw: id === undefined ? title : `${title} (${id})`, box },
      ...details.map((raw) => ({ line, raw })),
    ]);
  });
  return () => passages;
}

export function parseMessage(message: string): PassageFinder {
  const [subject = '', ...body] = linesOf(message);
  const passage = passageOf([{ line: 0, raw: subject }, ...blocksOf(scanBlocks(body, false), body)]);
  return () => [passage];
}
