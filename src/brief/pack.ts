// Fits a tree of pieces into the brief's byte budget, and lists what did not fit. Each kind of text has a share of the
// budget, and a queue that gives its pieces their priorities.
import { clip, oneLine } from '../base/text';

/** Agents truncate a hook's output at about 10,000 bytes. */
export const BRIEF_BYTES = 8000;

/**
 * In bytes. All queues get their first `assured` bytes, at the same pace, before any gets more. What is left is then
 * shared in proportion to `spare`. So no kind, however much of it there is, can push another out.
 */
const SHARES = {
  goal: { assured: 200, spare: 500 },
  doing: { assured: 300, spare: 3000 },
  next: { assured: 800, spare: 4000 },
  issues: { assured: 350, spare: 2500 },
  feature: { assured: 300, spare: 2500 },
  recovered: { assured: 7000, spare: 6000 },
  transcript: { assured: 3500, spare: 4000 },
  lastSession: { assured: 3700, spare: 2500 },
  rules: { assured: 450, spare: 2500 },
  lessons: { assured: 450, spare: 2500 },
  decisions: { assured: 200, spare: 1500 },
  packages: { assured: 400, spare: 1000 },
  stillOpen: { assured: 150, spare: 500 },
  general: { assured: 0, spare: 1500 },
  earlier: { assured: 0, spare: 1500 },
};

export type Share = keyof typeof SHARES;

/** The approximate bytes of a piece's two forms. */
export interface Sizes {
  short: number;
  full: number;
}

export type Priorities = Required<Pick<Piece, 'priority' | 'fullPriority'>>;

export class Queue {
  private readonly filled: Sizes = { short: 0, full: 0 };

  constructor(private readonly share: Share) {}

  get isFull(): boolean {
    return this.filled.short > BRIEF_BYTES;
  }

  add(piece: Piece): Piece {
    return this.isFull ? piece : Object.assign(piece, this.next(sizesOf(piece)));
  }

  /** The priorities of the next piece. A piece that is also in another queue keeps the better ones. */
  next(sizes: Sizes, other?: Priorities): Priorities {
    const priority = Math.min(other?.priority ?? Infinity, this.priorityAt(this.filled.short));
    this.filled.short += sizes.short;
    this.filled.full += sizes.full;
    return { priority, fullPriority: Math.min(other?.fullPriority ?? Infinity, this.priorityAt(this.filled.full)) };
  }

  private priorityAt(bytes: number): number {
    const { assured, spare } = SHARES[this.share];
    return bytes < assured ? bytes / assured : 1 + (bytes - assured) / spare;
  }
}

function sizesOf({ full, short = full }: Piece): Sizes {
  return { short: Buffer.byteLength(short()), full: Buffer.byteLength(full()) };
}

export interface Piece {
  /** A function, so that text is built only for pieces that might fit. */
  full: () => string;
  short?: (() => string) | undefined;
  /** The lowest is included first. A piece without a priority is included only with one of its children. */
  priority?: number | undefined;
  /** The priority at which the full form replaces the short one. */
  fullPriority?: number | undefined;
  /** The singular and plural for the "Left out" line. A piece without a noun is not listed there. */
  noun?: readonly [string, string] | undefined;
  /** The number of omitted lines, for a piece that only counts them. */
  count?: number | undefined;
  /** Where the reader can find the full text. */
  place?: { file: string; line: number } | undefined;
  /** Of the pieces with the same key, only the first is included. */
  key?: (() => string) | undefined;
  children?: Piece[] | undefined;
}

interface Slot {
  piece: Piece;
  parent: Slot | undefined;
  text: string | undefined;
  isShort: boolean;
  isRepeat: boolean;
  forms: { short: string; full: string; key: string } | undefined;
}

interface Offer {
  slot: Slot;
  priority: number;
  isFull: boolean;
}

/** After this many pieces in a row that do not fit, the room counts as full. */
const MAX_MISSES = 40;
/** No new heading is added in the last bytes, where little of its section would fit. */
const SCRAP_BYTES = 300;

/** `body` has the pieces in the order given. With `leftOut` it takes at most `bytes`, or as little as it can. */
export function packPieces(pieces: readonly Piece[], bytes: number): { body: string; leftOut: string } {
  const slots = slotsOf(pieces, undefined, []);
  const offers: Offer[] = [];
  for (const slot of slots) {
    const { priority, fullPriority = priority, short } = slot.piece;
    if (priority === undefined || fullPriority === undefined) continue;
    if (short) offers.push({ slot, priority, isFull: false });
    offers.push({ slot, priority: short ? fullPriority : priority, isFull: true });
  }
  offers.sort((a, b) => a.priority - b.priority);

  // The "Left out" line needs space too, and its length is known only after packing.
  for (let room = bytes; ;) {
    fill(slots, offers, room);
    const body = slots.map(({ text }) => (text === undefined ? '' : `${text}\n`)).join('');
    const leftOut = describeLeftOut(slots);
    if (body === '' || Buffer.byteLength(body + leftOut) <= bytes) return { body, leftOut };
    room = Math.min(room - 1, bytes - Buffer.byteLength(leftOut));
  }
}

function slotsOf(pieces: readonly Piece[], parent: Slot | undefined, slots: Slot[]): Slot[] {
  for (const piece of pieces) {
    const slot: Slot = { piece, parent, text: undefined, isShort: false, isRepeat: false, forms: undefined };
    slots.push(slot);
    if (piece.children) slotsOf(piece.children, slot, slots);
  }
  return slots;
}

function fill(slots: readonly Slot[], offers: readonly Offer[], bytes: number): void {
  for (const slot of slots) {
    slot.text = undefined;
    slot.isShort = slot.isRepeat = false;
  }
  const said = new Map<string, Slot>();
  let [room, misses] = [bytes, 0];
  for (const { slot, isFull } of offers) {
    const { key, short, full } = formsOf(slot);
    slot.isRepeat = key !== '' && (said.get(key) ?? slot) !== slot;
    if (slot.isRepeat) continue;
    const changes = new Map([[slot, isFull ? full : short]]);
    for (let above = slot.parent; above && above.text === undefined; above = above.parent) {
      changes.set(above, formsOf(above).short);
    }
    const cost = [...changes].reduce((sum, [{ text }, wanted]) => sum + sizeOf(wanted) - sizeOf(text), 0);
    if (cost > room || (misses > 0 && changes.size > 1 && room < SCRAP_BYTES)) {
      if (++misses === MAX_MISSES) return;
      continue;
    }
    [room, misses] = [room - cost, 0];
    for (const [changed, text] of changes) Object.assign(changed, { text, isShort: text !== formsOf(changed).full });
    if (key) said.set(key, slot);
  }
}

function formsOf(slot: Slot): NonNullable<Slot['forms']> {
  const { full, short = full, key } = slot.piece;
  return (slot.forms ??= { short: short(), full: full(), key: key?.() ?? '' });
}

function sizeOf(text: string | undefined): number {
  return text === undefined ? 0 : Buffer.byteLength(text) + 1;
}

function describeLeftOut(slots: readonly Slot[]): string {
  const counts = new Map<string, { count: number; first: Piece; isRest: boolean }>();
  for (const { piece, text, isShort, isRepeat } of slots) {
    const isRest = text !== undefined;
    if (!piece.noun || (isRest ? !isShort : isRepeat)) continue;
    const key = isRest ? `rest of ${piece.noun[1]}` : piece.noun[1];
    const counted = counts.get(key) ?? { count: 0, first: piece, isRest };
    counted.count += piece.count ?? 1;
    counts.set(key, counted);
  }
  const omitted = Array.from(counts.values(), ({ count, first: { noun, place }, isRest }) => {
    const where = place ? ` (${clip(oneLine(place.file), 80)}:${place.line})` : '';
    return `${isRest ? 'the rest of ' : ''}${count} ${noun?.[count === 1 ? 0 : 1] ?? ''}${where}`;
  });
  return omitted.length > 0 ? `\nLeft out: ${omitted.join(', ')}. \`baton recall WORDS\` searches the notes.\n` : '';
}
