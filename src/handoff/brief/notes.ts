// The part of the brief that is quoted from the progress notes. Every line of them is offered, by rank.
import type { ArchivedLessons } from '../../notes/archived-lessons';
import type { Node } from '../../notes/outline/node';
import type { Notes } from '../../notes/progress/read';
import type { StateFiles } from '../../notes/state-files';
import { Freshness } from './freshness';
import { notePiece, NOUNS, sizesOf } from './note-lines';
import { listPieces, listsOf, REST_RANK, type Claim } from './note-lists';
import { restPieces } from './note-rest';
import type { Piece } from './pack';
import { fileSection, labelled } from './quote';
import { Queue, type Share } from './shares';

export interface QuotedNotes {
  pieces: Piece[];
  /** Whether the line is among them. */
  has: (file: string, line: number) => boolean;
}

/** The file that says what is next comes first. */
export function notesPieces(
  { progress, otherNotes, current }: StateFiles,
  archives: readonly ArchivedLessons[],
): QuotedNotes {
  const leading = (current.next[0] ?? current.doing[0])?.file;
  const all = [progress ?? [], otherNotes]
    .flat()
    .sort((a, b) => Number(b.file === leading) - Number(a.file === leading));
  const lists = listsOf(current);
  const claims: Claim[] = [];
  const listedApart = new Map<string, Node[]>();
  const sections = all.map((notes) => {
    const source = { notes, freshness: new Freshness(notes, all), claims, quoted: new Set<Node>() };
    const decisions = notes === progress ? olderDecisions(notes, source.freshness) : [];
    listedApart.set(notes.file, decisions);
    for (const node of decisions) markQuoted(node, source.quoted);
    return fileSection(notes.file, [...listPieces(source, lists), ...restPieces(source)]);
  });
  const archived = archives.map(({ file, lessons }) => {
    const pieceOf = ({ raw, line }: ArchivedLessons['lessons'][number], lead: string): Piece => {
      const piece = notePiece(file, line - 1, [lead, raw], NOUNS.lesson);
      claims.push({ piece, sizes: sizesOf(raw), share: 'lessons', rank: REST_RANK, freshRank: undefined });
      return piece;
    };
    return fileSection(file, labelled('Rules and lessons', lessons, pieceOf));
  });
  enqueue(claims);
  return {
    pieces: [...sections, ...archived],
    has: (file, line) => listedApart.get(file)?.every(({ first, end }) => line <= first || line > end + 1) ?? false,
  };
}

/** The sections of decisions that the last session left alone. Those are listed with the decision log's. */
function olderDecisions({ groups }: Notes, freshness: Freshness): Node[] {
  return groups
    .filter(
      ({ kind, node }) =>
        kind === 'decisions' && !(freshness.hasHistory && freshness.isFresh({ first: node.first, last: node.end })),
    )
    .map(({ node }) => node);
}

function markQuoted(node: Node, quoted: Set<Node>): void {
  quoted.add(node);
  for (const child of node.children) markQuoted(child, quoted);
}

/** What the last session wrote also stands in a queue of its own, whatever its kind. */
function enqueue(claims: Claim[]): void {
  const queues = new Map<Share, Queue>();
  const add = (share: Share, { piece, sizes }: Claim): void => {
    const queue = queues.get(share) ?? new Queue(share);
    queues.set(share, queue);
    queue.add(piece, sizes);
  };
  claims.sort((a, b) => a.rank - b.rank);
  const fresh = claims.filter(({ freshRank }) => freshRank !== undefined);
  for (const claim of fresh.sort((a, b) => (a.freshRank ?? 0) - (b.freshRank ?? 0))) add('lastSession', claim);
  for (const claim of claims) {
    if (claim.freshRank === undefined || !['standing', 'earlier'].includes(claim.share)) add(claim.share, claim);
  }
}
