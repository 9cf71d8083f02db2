// The next feature and the decisions, as pieces of the brief.
import { maskTokens } from '../../base/secrets';
import { clip } from '../../base/text';
import type { Decision } from '../../notes/decisions/read';
import { nextFeature } from '../../notes/features/feature';
import { notesInUse } from '../../notes/state-files';
import type { Status } from '../status';
import type { Piece } from './pack';
import { fileSection, labelled, quoted, safe } from './quote';
import { Queue } from './shares';

const DECISION = ['older decision', 'older decisions'] as const;

export function featurePieces({ features }: Status): Piece[] {
  const next = features && nextFeature(features.items);
  if (!features || !next) return [];
  const [queue, place] = [new Queue('feature'), { file: features.file, line: next.line }];
  const title = `${next.id}: ${next.title}${next.verify === null ? '' : ` (verify: ${next.verify})`}`;
  const noun = ['step of the next feature', 'steps of the next feature'] as const;
  return [
    fileSection(features.file, [
      queue.add(quoted('Next feature: ', title, { place, noun: ['feature', 'features'] })),
      ...labelled('Its steps', next.steps, (step, lead) => queue.add(quoted(lead, step, { place, noun })), true),
    ]),
  ];
}

/** `isQuoted` tells those that the notes' part has. */
export function decisionPieces(status: Status, isQuoted: (file: string, line: number) => boolean): Piece[] {
  const { decisions } = status;
  if (!decisions) return [];
  const standing = decisions.newestFirst.filter(({ superseded, file, line }) => !superseded && !isQuoted(file, line));
  const queue = new Queue('decisions');
  const pieceOf = (decision: Decision, lead: string): Piece => {
    const { id, date, file, line } = decision;
    // What follows an id may only be an aside to it.
    const title = id === null || /^[\p{L}\p{N}`]/u.test(decision.title) ? decision.title : `${id} ${decision.title}`;
    const head = date ? `${title} (${date})` : title;
    const piece: Piece = {
      full: () => `> ${lead}${safe(describeDecision(head, decision), 1000)}`,
      short: () => `> ${lead}${safe(head, 160)}`,
      noun: DECISION,
      place: { file, line },
    };
    return queue.add(piece);
  };
  const notes = notesInUse(status).map(({ file }) => file);
  const sourceOf = ({ file }: Decision): string => (notes.includes(file) ? file : decisions.file);
  return [...new Set(standing.map(sourceOf))].map((source) =>
    fileSection(
      source,
      labelled(
        'Decisions, newest first',
        standing.filter((it) => sourceOf(it) === source),
        pieceOf,
      ),
      notes.includes(source) ? 'Also from' : 'From',
    ),
  );
}

function describeDecision(head: string, { reason, rejected, constraints }: Decision): string {
  const sentence = (label: string, values: readonly string[]): string[] =>
    values.length > 0 ? [`${label}${values.join('; ').replace(/[.。]$/, '')}.`] : [];
  // The constraint goes before the alternatives: if the line is cut, it is the part that still binds.
  const rest = [
    ...sentence('Reason: ', reason ? [clip(maskTokens(reason), 320)] : []),
    ...sentence('Constraint: ', constraints),
    ...sentence('Rejected: ', rejected),
  ];
  return rest.length > 0 ? `${head}. ${rest.join(' ')}` : head;
}
