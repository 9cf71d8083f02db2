// The turns of a conversation in which the user has gone back.

export interface TurnNode {
  parent: TurnNode | undefined;
}

/** Returns the turn that a record belongs to, or undefined if the record repeats an earlier one. */
export type TurnTracker = (record: unknown) => TurnNode | undefined;

/** A rewind leaves the abandoned turns in a transcript, so its turns form a tree. The user sees one branch of it. */
export class Branches {
  /** The turn for all records before the first prompt that was read. */
  readonly root: TurnNode = { parent: undefined };
  /** The last turn that the user sees. */
  head = this.root;

  begin(parent = this.head): TurnNode {
    return (this.head = { parent });
  }

  shown(): Set<TurnNode> {
    const turns = new Set<TurnNode>();
    for (let turn: TurnNode | undefined = this.head; turn; turn = turn.parent) turns.add(turn);
    return turns;
  }
}
