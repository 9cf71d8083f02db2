// A conversation on disk. It is only ever appended to, and an entry is there before anything acts on it.
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { appendRecord } from '../../../base/append-record';
import { BatonError, FileError, ifExists } from '../../../base/errors';
import { numberAt, tryParse } from '../../../base/json';
import { isTorn } from '../../../journal/lines';
import { History, type Entry, type Start } from './history';

const FORMAT = 1;

export class Store {
  private constructor(
    readonly file: string,
    readonly history: History,
    /** Entries are numbered, so that a lost one is noticed. */
    private count: number,
  ) {}

  static async create(file: string, start: Start): Promise<Store> {
    await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await appendRecord(file, { v: FORMAT, n: 0, time: new Date(), ...start });
    return new Store(file, new History(start), 1);
  }

  /** Undefined if it has not begun. A `FileError` says that it is damaged. */
  static async open(file: string): Promise<Store | undefined> {
    const lines = ((await ifExists(readFile(file, 'utf8'))) ?? '').split('\n');
    let store: Store | undefined;
    for (const [index, line] of lines.entries()) {
      const record = tryParse(line);
      if ((numberAt(record, 'v') ?? 0) > FORMAT) {
        throw new BatonError('failed', `${file} was written by a newer Baton, and is left untouched. Update Baton.`);
      }
      // Nothing was done on the strength of a record that a crash has torn, and the next takes its number.
      if (record === undefined && isTorn(line)) continue;
      const entry = record as Entry;
      if (numberAt(record, 'n') !== (store?.count ?? 0) || (entry.type === 'start') !== !store) {
        throw new FileError(file, index + 1, 'This conversation is damaged.');
      }
      if (entry.type === 'start') store = new Store(file, new History(entry), 1);
      else store?.remember(entry);
    }
    return store;
  }

  async append(entry: Exclude<Entry, Start>): Promise<void> {
    await appendRecord(this.file, { v: FORMAT, n: this.count, time: new Date(), ...entry });
    this.remember(entry);
  }

  private remember(entry: Exclude<Entry, Start>): void {
    this.count++;
    this.history.apply(entry);
  }
}
