// The journal's records of restores.

/** What it takes to undo a restore. Release 0.1.0 recorded neither the branch nor the commit. */
export interface Undoable {
  /** The snapshot that undoes it. */
  safety: string;
  files: string[];
  /** Null for a detached HEAD. */
  branch?: string | null;
  head?: string | null;
}

/** Written before a restore changes anything, and again when it has finished. */
export interface RestoreRecord extends Undoable {
  target: string;
  /** The files that keep what pulls and merges brought in. */
  merged?: string[];
  /** For the undo of some files: those that are still to be undone. */
  rest?: Undoable;
  /** The process that is carrying it out; null once it has finished. */
  process: string | null;
}
