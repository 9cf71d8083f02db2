// Reads a decision log.
import { findDate, leadingDate, putsDayFirst } from '../dates';
import { plainText } from '../outline/inline';
import { descendants, type Node, type Outline } from '../outline/node';
import { readOutline } from '../regroup';
import { fieldsOf } from './fields';
import { findEntries, type Candidate } from './shapes';
import { ID, wordsOf } from './title';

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

/** A decision, and where it stands. */
export interface Placed extends Decision {
  node: Node;
  /** The heading above it that holds only its date. */
  dateHeading: Node | undefined;
  dateIsAmbiguous: boolean;
  /** The "Decision" heading or label above it, where entries have no heading of their own. */
  label?: Node;
}

export interface DecisionLog {
  file: string;
  items: Placed[];
  outline: Outline;
}

export function readDecisions(file: string, text: string): DecisionLog {
  const outline = readOutline(file, text);
  return { file, outline, items: decisionsIn(file, outline.root, putsDayFirst(text) ?? false) };
}

/** Without its place in the outline. */
export function plainDecision(decision: Decision): Decision {
  const { id, title, date, reason, rejected, constraints, superseded, file, line } = decision;
  return { id, title, date, reason, rejected, constraints, superseded, file, line };
}

/** The decisions below a node: a whole log, or a section of the progress notes. */
export function decisionsIn(file: string, scope: Node, dayFirst: boolean): Placed[] {
  return findEntries(scope).map((candidate) => describe(file, candidate, dayFirst));
}

function describe(file: string, { node, raw, dateHeading, label, body }: Candidate, dayFirst: boolean): Placed {
  const fields = fieldsOf(node, body ?? node.children, wordsOf(raw));
  const dated = [
    node.type === 'heading' || label ? findDate(raw, dayFirst) : leadingDate(raw.replace(ID, ''), dayFirst),
    findDate(fields.date ?? '', dayFirst),
    findDate(dateHeading?.raw ?? '', dayFirst),
  ];
  const date = dated.find((found) => found !== undefined);
  const id = ID.exec(raw)?.[1] ?? ID.exec(node.table?.cells[0] ?? '')?.[1] ?? null;
  const marks = `${fields.status ?? ''} ${/[([（【–—-] ?(?:superseded|deprecated|已|廃止).{0,60}$/i.exec(raw.slice(-200))?.[0] ?? ''}`;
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
    dateHeading,
    label,
  };
}
