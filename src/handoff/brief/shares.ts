// How the brief's room is shared out. Each kind of text queues for it, the most important piece first.
import type { Piece } from './pack';

/** Both agents cut what a hook gives them at about 10,000. */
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
  stillOpen: { assured: 150, spare: 500 },
  standing: { assured: 0, spare: 1500 },
  earlier: { assured: 0, spare: 1500 },
};

export type Share = keyof typeof SHARES;

/** About how long a piece's two forms are. */
export interface Sizes {
  short: number;
  full: number;
}

export type Priorities = Required<Pick<Piece, 'priority' | 'fullPriority'>>;

export class Queue {
  private readonly filled: Sizes = { short: 0, full: 0 };

  constructor(private readonly share: Share) {}

  /** It holds more than any brief has room for. */
  get isFull(): boolean {
    return this.filled.short > BRIEF_BYTES;
  }

  add(piece: Piece): Piece {
    return this.isFull ? piece : Object.assign(piece, this.next(sizesOf(piece)));
  }

  /** The priorities of the next piece. One that stands in another queue too keeps the better. */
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
