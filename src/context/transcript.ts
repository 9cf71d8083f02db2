// Follows one session's transcript.
import type { Agent } from '../adapters/agent';
import { statOf } from '../adapters/common/files';
import { FROM_BATON } from '../adapters/events';
import { emptyReading, type Reading } from '../adapters/reading';
import type { Identity, UsageFollower } from '../adapters/sessions';
import { ifExists } from '../base/errors';
import { excerpt } from './excerpt';

const HEAD_BYTES = 1024 * 1024;
const TITLE_BYTES = 48;

/** What the user first typed, apart from Baton's own prompts. */
export function firstPromptIn({ sessions }: Agent, file: string, bytes: number): Promise<string | undefined> {
  return sessions.transcript.findFirst(file, bytes, ({ prompt }) =>
    FROM_BATON.test(prompt ?? '') ? undefined : prompt,
  );
}

/** What has been read of a transcript, as JSON. */
export interface SavedTranscript {
  id: string;
  reading: Reading;
  activeAt: number;
  seen: { size: number; stamp: string };
  title: Title | undefined;
  position: unknown;
}

interface Title {
  text: string;
  /** The agent's own title that it is made from. Null for the first prompt. */
  source: string | null;
}

export class Transcript {
  reading: Reading = emptyReading();
  /** When the session last did something. */
  activeAt = 0;
  /** Incremented whenever the file changes. */
  version = 0;
  /** The session's name or first prompt, masked and shortened. */
  title: Title | undefined;
  private seen = { size: -1, stamp: '' };
  private readonly usage: UsageFollower;

  constructor(
    readonly agent: Agent,
    readonly file: string,
    readonly identity: Identity,
  ) {
    this.usage = agent.sessions.transcript.follow(file);
  }

  /** Reads what has changed. False if the file is gone. */
  async refresh(): Promise<boolean> {
    const stats = statOf(this.file);
    if (!stats) return false;
    const { size, ino, mtimeMs, ctimeMs } = stats;
    const stamp = [size, ino, mtimeMs, ctimeMs].join();
    if (stamp === this.seen.stamp) return true;
    const reading = await ifExists(this.usage.update(stats));
    if (!reading) return false;
    this.reading = reading;
    const { title: source } = reading;
    if (this.title ? this.title.source !== source : source !== null || this.seen.size < HEAD_BYTES) {
      const text = source ?? (await ifExists(firstPromptIn(this.agent, this.file, HEAD_BYTES)));
      this.title = text === undefined ? undefined : { text: excerpt(text, TITLE_BYTES), source };
    }
    this.seen = { size, stamp };
    this.activeAt = Math.min(mtimeMs, reading.activeAt ?? Infinity);
    this.version++;
    return true;
  }

  /** Undefined if the reading has a message, which JSON would turn into English. */
  save(): SavedTranscript | undefined {
    const { reading, activeAt, seen, title } = this;
    return reading.unknownBecause === null
      ? { id: this.identity.id, reading, activeAt, seen, title, position: this.usage.position?.() }
      : undefined;
  }

  restore({ reading, activeAt, seen, title, position }: SavedTranscript): void {
    Object.assign(this, { reading, activeAt, seen, title });
    this.usage.resume?.(reading, position);
  }

  /** Identifies the part since the last compaction. The first call can be slow. */
  async epoch(): Promise<string> {
    return (await this.usage.lastCompaction()) ?? 'start';
  }
}
