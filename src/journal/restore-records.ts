// The journal's records of restores.
/** Written before a restore changes anything, and again when it has finished. */
export interface RestoreRecord {
  target: string;
  /** The snapshot that undoes it. */
  safety: string;
  files: string[];
  /** The process that is carrying it out; null once it has finished. */
  process: string | null;
}
