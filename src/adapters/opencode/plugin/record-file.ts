// Writes a session's records. The writes are synchronous, so that they are in order and survive a kill.
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { clipMiddle } from '../../../base/text';
import { namesIn, statOf, transcriptsIn } from '../../common/files';
import { stateOfProcess } from '../../common/process-state';
import { recordsMarked } from '../../common/transcript/json-lines';
import { markOf, type SessionRecord } from '../records';
import { pidFile, sessionFolder } from '../store';

/** More sessions than the meter follows. */
const KEPT_SESSIONS = 40;
/** Half a secret cannot be masked, so the cut must be far from the ends, which Baton quotes. */
const TEXT_BYTES = 20_000;
const PRIVATE_FILE = { mode: 0o600 };

export class RecordFile {
  private isClaimed = false;

  constructor(
    readonly path: string,
    private readonly header: Extract<SessionRecord, { type: 'session' }>,
  ) {}

  append(record: SessionRecord): void {
    // `baton prune --all` may delete the file at any time.
    const isNew = !existsSync(this.path);
    if (isNew || !this.isClaimed) this.claim(isNew);
    appendFileSync(this.path, lineOf(record), PRIVATE_FILE);
  }

  /** What earlier processes have added to each message, since the last compaction. */
  async additions(): Promise<Map<string, string>> {
    const size = statOf(this.path)?.size;
    const marks = [markOf('addition'), markOf('compaction')];
    const records = (size ? await recordsMarked(this.path, 0, size, marks) : []) as (SessionRecord | undefined)[];
    const start = records.findLastIndex((record) => record?.type === 'compaction') + 1;
    const added = records.slice(start).filter((record) => record?.type === 'addition');
    return new Map(added.map(({ message, text }) => [message, text]));
  }

  private claim(isNew: boolean): void {
    // The line break ends a line that an earlier process left incomplete.
    writePrivate(this.path, isNew ? lineOf(this.header) : '\n', 'a');
    this.isClaimed = true;
    if (this.header.parent !== undefined) return;
    writePrivate(pidFile(this.path), String(process.pid));
    if (isNew) deleteOldFiles(path.dirname(this.path));
  }
}

/** The file in which this process names the session that calls the MCP server. */
export function callerFile(folder: string): string {
  return path.join(folder, `${process.pid}.caller`);
}

export function writePrivate(file: string, text: string, flag = 'w'): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, text, { ...PRIVATE_FILE, flag });
}

function lineOf(record: SessionRecord): string {
  const clip = (_key: string, value: unknown): unknown =>
    typeof value === 'string' && record.type !== 'addition' ? clipMiddle(value, TEXT_BYTES) : value;
  return `${JSON.stringify({ ...record, timestamp: new Date() }, clip)}\n`;
}

function deleteOldFiles(folder: string): void {
  const sessions = transcriptsIn(folder)
    .map((file) => ({ file, time: statOf(file)?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .slice(KEPT_SESSIONS)
    .flatMap(({ file }) => [sessionFolder(file), file]);
  const callers = namesIn(folder)
    .filter((name) => name.endsWith('.caller') && stateOfProcess(parseInt(name)) === 'gone')
    .map((name) => path.join(folder, name));
  for (const file of [...sessions, ...callers]) rmSync(file, { recursive: true, force: true });
}
