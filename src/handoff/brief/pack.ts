// Fits a tree of pieces into a number of bytes, by priority, and says what did not fit.
import { clip, oneLine } from '../../base/text';

export interface Piece {
  /** Its lines. The text is built only for pieces that might fit. */
  full: () => string;
  short?: (() => string) | undefined;
  /** The lowest goes in first. A piece with none goes in only above a piece that it holds. */
  priority?: number | undefined;
  /** When the short form grows to the full one. */
  fullPriority?: number | undefined;
  /** What it is, in the singular and the plural. A piece with none is not missed. */
  noun?: readonly [string, string] | undefined;
  /** How many of them it stands for, if they are only counted. */
  count?: number | undefined;
  /** Where the whole of it stands. */
  place?: { file: string; line: number } | undefined;
  /** Of pieces with the same one, only the first goes in. */
  key?: (() => string) | undefined;
  children?: Piece[] | undefined;
}

interface Slot {
  piece: Piece;
  parent: Slot | undefined;
  text: string | undefined;
  isShort: boolean;
  isRepeat: boolean;
  /** Its texts and key, once they have been built. */
  forms: { short: string; full: string; key: string } | undefined;
}

interface Offer {
  slot: Slot;
  priority: number;
  isFull: boolean;
}

/** After this many pieces in a row that do not fit, the room counts as full. */
const MOST_MISSES = 40;
/** The last bytes go to no new heading, which would stand over a scrap of its section. */
const SCRAP_BYTES = 300;

/** `body` has the pieces in the order given. With `leftOut` it takes at most `bytes`, or as little as it can. */
export function pack(pieces: readonly Piece[], bytes: number): { body: string; leftOut: string } {
  const slots = slotsOf(pieces, undefined, []);
  const offers: Offer[] = [];
  for (const slot of slots) {
    const { priority, fullPriority = priority, short } = slot.piece;
    if (priority === undefined || fullPriority === undefined) continue;
    if (short) offers.push({ slot, priority, isFull: false });
    offers.push({ slot, priority: short ? fullPriority : priority, isFull: true });
  }
  offers.sort((a, b) => a.priority - b.priority);

  // The last line needs room too, and how much shows only once the rest is packed.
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
      if (++misses === MOST_MISSES) return;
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
