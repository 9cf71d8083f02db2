// Follows one session's transcript.
import type { Agent } from '../adapters/agent';
import { statOf } from '../adapters/common/files';
import { FROM_BATON } from '../adapters/events';
import { emptyReading, type Reading } from '../adapters/reading';
import type { Identity, UsageFollower } from '../adapters/sessions';
import { ifExists } from '../base/errors';

const HEAD_BYTES = 1024 * 1024;

/** What the user first typed, apart from Baton's own prompts. */
export function firstPromptIn({ sessions }: Agent, file: string, bytes: number): Promise<string | undefined> {
  return sessions.transcript.findFirst(file, bytes, ({ prompt }) =>
    FROM_BATON.test(prompt ?? '') ? undefined : prompt,
  );
}

export class Transcript {
  reading: Reading = emptyReading();
  /** When the file was last written. */
  activeAt = 0;
  /** Incremented whenever the file changes. */
  version = 0;
  private seen = { size: -1, inode: -1 };
  private firstPrompt: string | undefined;
  private readonly usage: UsageFollower;

  constructor(
    readonly agent: Agent,
    readonly file: string,
    readonly identity: Identity,
  ) {
    this.usage = agent.sessions.transcript.follow(file);
  }

  get title(): string | undefined {
    return this.reading.title ?? this.firstPrompt;
  }

  /** Reads what has changed. False if the file is gone. */
  async refresh(): Promise<boolean> {
    const stats = statOf(this.file);
    if (!stats) return false;
    const { size, ino: inode, mtimeMs } = stats;
    if (size === this.seen.size && inode === this.seen.inode && mtimeMs === this.activeAt) return true;
    const reading = await ifExists(this.usage.update(stats));
    if (!reading) return false;
    this.reading = reading;
    if (this.title === undefined && this.seen.size < HEAD_BYTES) {
      this.firstPrompt = await ifExists(firstPromptIn(this.agent, this.file, HEAD_BYTES));
    }
    this.seen = { size, inode };
    this.activeAt = mtimeMs;
    this.version++;
    return true;
  }

  /** Identifies the part since the last compaction. The first call can be slow. */
  async epoch(): Promise<string> {
    return (await this.usage.lastCompaction()) ?? 'start';
  }
}
