// A rewind leaves the abandoned turns in a transcript, so its turns form a tree. The user sees one branch of it.

export interface TurnNode {
  parent: TurnNode | undefined;
}

/** Gives the turn that each record belongs to; undefined for a record that only repeats an earlier one. */
export type Follower = (record: unknown) => TurnNode | undefined;

export class Branches {
  /** Holds what came before the first prompt that was read. */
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
