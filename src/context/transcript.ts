// Follows one transcript from its tail.
import { stat, type FileHandle } from 'node:fs/promises';
import { ifExists } from '../base/errors';
import type { Agent, Identity } from './agent';
import { FROM_BATON } from './events';
import { emptyReading, KEPT_TURNS, type Reading } from './reading';
import { findInHead, findLast, recordsMarked, visitRecords, withFile } from './transcript-files';

const FIRST_BYTES = 128 * 1024;
/** Beyond this, Baton looks only for a token count and its model, not for the pace. */
const TAIL_BYTES = 512 * 1024;
/** How far back to search for a title or a reported window. */
const PERSISTENT_BYTES = 2 * 1024 * 1024;
const HEAD_BYTES = 1024 * 1024;

/** What the user first typed, apart from Baton's own prompts. */
export function firstPromptIn(agent: Agent, file: string, bytes: number): Promise<string | undefined> {
  return findInHead(file, bytes, (record) => {
    const prompt = agent.promptOf(record);
    return prompt === undefined || FROM_BATON.test(prompt) ? undefined : prompt;
  });
}

export class Transcript {
  reading: Reading = emptyReading();
  /** When the file was last written. */
  activeAt = 0;
  /** Incremented whenever the file changes. */
  version = 0;
  private offset = 0;
  private seen = { size: -1, inode: -1 };
  private firstPrompt: string | undefined;
  /** Whether `reading.compaction` accounts for the whole file, not only the part read. */
  private compactionKnown = false;

  constructor(
    readonly agent: Agent,
    readonly file: string,
    readonly identity: Identity,
  ) {}

  get title(): string | undefined {
    return this.reading.title ?? this.firstPrompt;
  }

  /** Reads what was appended. False if the file is gone. */
  async refresh(): Promise<boolean> {
    const stats = await ifExists(stat(this.file));
    if (!stats) return false;
    const { size, ino: inode } = stats;
    const untouched = size === this.seen.size && stats.mtimeMs === this.activeAt;
    if (untouched && inode === this.seen.inode) return true;
    const appended = inode === this.seen.inode && size > this.seen.size && size - this.offset < 16 * TAIL_BYTES;
    const read = await ifExists(
      withFile(this.file, async (handle) => {
        const follow = async (start: number): Promise<void> => {
          this.offset = await visitRecords(handle, start, size, (record) => this.agent.meter(this.reading, record));
        };
        if (appended) await follow(this.offset);
        // One tool result can be larger than the tail, so look further back until there is a count and its model.
        for (let span = FIRST_BYTES; !appended; span *= 4) {
          this.reading = emptyReading();
          this.compactionKnown = span >= size;
          await follow(Math.max(0, size - span));
          const { tokens, compaction, model, turns } = this.reading;
          const hasPace = turns.length === KEPT_TURNS || span >= TAIL_BYTES;
          if (span >= size || ((tokens ?? compaction) !== null && model !== null && hasPace)) break;
        }
        if (!appended && size > FIRST_BYTES) await this.readPersistentRecords(handle, size);
        if (this.firstPrompt === undefined && this.seen.size < HEAD_BYTES) {
          this.firstPrompt = await firstPromptIn(this.agent, this.file, HEAD_BYTES);
        }
        return true;
      }),
    );
    this.seen = { size, inode };
    this.activeAt = stats.mtimeMs;
    this.version++;
    return read ?? false;
  }

  private async readPersistentRecords(handle: FileHandle, size: number): Promise<void> {
    const { persistentMarks } = this.agent;
    if (!persistentMarks) return;
    const probe = emptyReading();
    for (const record of await recordsMarked(handle, Math.max(0, size - PERSISTENT_BYTES), size, persistentMarks)) {
      this.agent.meter(probe, record);
    }
    this.reading.reported ??= probe.reported;
    this.reading.title = probe.title ?? this.reading.title;
  }

  /** Identifies the part since the last compaction. The first call may search the whole file, so it can be slow. */
  async epoch(): Promise<string> {
    if (this.reading.compaction === null && !this.compactionKnown) {
      const compactionIn = (record: unknown): string | undefined => {
        const probe = emptyReading();
        this.agent.meter(probe, record);
        return probe.compaction ?? undefined;
      };
      const found = await ifExists(findLast(this.file, this.agent.compactionMark, compactionIn, { to: this.offset }));
      this.reading.compaction ??= found ?? null;
      this.compactionKnown = true;
    }
    return this.reading.compaction ?? 'start';
  }
}
