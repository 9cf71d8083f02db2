// Reads decisions from a decision log, or from a section of the progress notes.
import { findDate, leadingDate, putsDayFirst } from '../dates';
import { plainText } from '../outline/inline';
import { descendants, makeNode, ORDINAL, type Node, type Outline } from '../outline/node';
import type { Progress } from '../progress/read';
import { readOutline } from '../regroup';
import { findEntries, type DecisionCandidate } from './entries';
import { fieldsOf, ID, numberOf, wordsOf } from './fields';

export interface Decision {
  /** As written, such as `ADR-005`. */
  id: string | null;
  title: string;
  date: string | null;
  reason: string | null;
  rejected: string[];
  constraints: string[];
  superseded: boolean;
  file: string;
  line: number;
}

/** A decision with its position in the outline. */
export interface PlacedDecision extends Decision {
  node: Node;
  /** The number in its id, or before its title, or in its row's first cell. 0 if it has none. */
  number: number;
  /** The heading above the decision, if that heading is only a date. */
  dateHeading: Node | undefined;
  dateIsAmbiguous: boolean;
  /** The "Decision" heading or label above it, in logs whose entries have no heading of their own. */
  label?: Node;
}

export interface DecisionLog {
  file: string;
  items: PlacedDecision[];
  outline: Outline;
}

export function readDecisions(file: string, text: string): DecisionLog {
  const outline = readOutline(file, text);
  return { file, outline, items: decisionsIn(file, outline.root, putsDayFirst(text) ?? false) };
}

/** Drops the outline nodes, so that the decision can be cached as JSON. */
export function plainDecision(decision: Decision): Decision {
  const { id, title, date, reason, rejected, constraints, superseded, file, line } = decision;
  return { id, title, date, reason, rejected, constraints, superseded, file, line };
}

/** The decisions below a node: an entire log, or a section of the progress notes. */
export function decisionsIn(file: string, scope: Node, dayFirst: boolean): PlacedDecision[] {
  return findEntries(scope).map((candidate) => describe(file, candidate, dayFirst));
}

/** A remark at the end of a title that may say so. */
export const SUPERSEDED_TAG = /[([（【–—-] ?(?:superseded|deprecated|已|廃止).{0,60}$/i;

function describe(
  file: string,
  { node, raw, dateHeading, label, body }: DecisionCandidate,
  dayFirst: boolean,
): PlacedDecision {
  const fields = fieldsOf(node, body ?? node.children, wordsOf(raw));
  const dated = [
    node.type === 'heading' || label ? findDate(raw, dayFirst) : leadingDate(raw.replace(ID, ''), dayFirst),
    findDate(fields.date ?? '', dayFirst),
    findDate(dateHeading?.raw ?? '', dayFirst),
  ];
  const date = dated.find((found) => found !== undefined);
  const id = ID.exec(raw)?.[1] ?? ID.exec(node.table?.cells[0] ?? '')?.[1] ?? null;
  const marks = `${fields.status ?? ''} ${SUPERSEDED_TAG.exec(raw.slice(-200))?.[0] ?? ''}`;
  const notice = descendants(node)
    .slice(0, 3)
    .some((child) => /^\W{0,4}(?:superseded|replaced) by/i.test(child.raw));
  return {
    id,
    title: plainText(fields.title) || (id ?? plainText(raw)),
    date: date?.day ?? null,
    dateIsAmbiguous: date?.ambiguous ?? false,
    reason: fields.reason,
    rejected: fields.rejected,
    constraints: fields.constraints,
    superseded:
      notice ||
      wordsOf(raw).startsWith('~~') ||
      raw.startsWith('~~') ||
      /superseded|deprecated|replaced by|reversed|reverted|obsolete|已(?:被.{0,20})?(?:取代|替代|[废廢][弃棄止])|廃止/i.test(
        marks,
      ),
    file,
    line: node.first + 1,
    node,
    number: numberOf({ id }) || ordinalOf(node, raw),
    dateHeading,
    label,
  };
}

function ordinalOf({ table, marker }: Node, raw: string): number {
  const starts = table ? [`${plainText(table.cells[0] ?? '')}|`] : [plainText(raw), raw, marker];
  return Number(starts.map((start) => ORDINAL.exec(start)?.[2]).find(Boolean) ?? 0);
}

export function decisionsInNotes({ file, groups, outline }: Progress): PlacedDecision[] {
  const sections = groups.filter(({ kind }) => kind === 'decisions');
  const dayFirst = sections.length > 0 && (putsDayFirst(outline.lines.join('\n')) ?? false);
  let coveredUpTo = -1;
  return sections.flatMap(({ node, entry }) => {
    // A "Decision:" label inside a decisions section was already read with that section.
    if (node.first <= coveredUpTo) return [];
    coveredUpTo = node.end;
    const scope = node.field?.value
      ? makeNode('heading', node.first, node.last, '', {
          children: [{ ...node, type: 'item', raw: node.field.value, field: undefined }],
        })
      : node;
    return decisionsIn(file, scope, dayFirst).map((decision) => ({
      ...decision,
      date: decision.date ?? entry?.day ?? null,
    }));
  });
}
