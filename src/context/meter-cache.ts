// Keeps what `baton context` has read of a project's config and transcripts, so that the next call reads only what is new.
import path from 'node:path';
import { jsonOf } from '../adapters/common/files';
import { BUILD, writeCacheFileSync } from '../base/cache-file';
import { checksum } from '../base/checksum';
import type { Config } from '../base/config';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from '../base/config-defaults';
import { stringAt } from '../base/json';
import { readConfig } from '../base/parsers';
import { sessionCacheFolder } from '../base/paths';
import { stampSync } from '../base/stamp';
import type { SavedTranscript, Transcript } from './transcript';

/** Reading this much again takes about as long as writing the cache. */
const WORTH_CACHING_BYTES = 16 * 1024;
/** More than the meter follows. */
const KEPT_TRANSCRIPTS = 30;

/** The stamp of two files that do not exist. */
const NO_FILES = ',';

interface Stored {
  config?: { stamp: string; settings: Partial<Config> };
  saved: Partial<Record<string, SavedTranscript>>;
}

export class MeterCache {
  private readonly file: string;
  private readonly stored: Stored;
  private hasNewConfig = false;
  private readonly opened: Transcript[] = [];

  constructor(private readonly root: string) {
    this.file = path.join(sessionCacheFolder(), `meter-${checksum(root)}.json`);
    const stored = jsonOf(this.file);
    const isUsable = stringAt(stored, 'build') === BUILD && stringAt(stored, 'root') === root;
    this.stored = isUsable ? (stored as Stored) : { saved: {} };
  }

  async readConfig(): Promise<Partial<Config>> {
    const { root, stored } = this;
    const stamp = stampSync([CONFIG_FILE, LOCAL_CONFIG_FILE].map((name) => path.join(root, name)));
    if (stamp === NO_FILES) return {};
    if (stored.config?.stamp !== stamp) {
      stored.config = { stamp, settings: await readConfig({ root, boundary: root }) };
      this.hasNewConfig = true;
    }
    return stored.config.settings;
  }

  /** Call it before the transcript is first read. */
  resume(transcript: Transcript): void {
    const saved = this.stored.saved[transcript.file];
    if (saved?.id === transcript.identity.id) transcript.restore(saved);
    this.opened.push(transcript);
  }

  save(): void {
    let bytes = 0;
    for (const transcript of this.opened) {
      const [before, now] = [this.stored.saved[transcript.file], transcript.save()];
      if (!now || now.seen.stamp === before?.seen.stamp) continue;
      bytes += now.position === undefined ? now.seen.size : Math.abs(now.seen.size - (before?.seen.size ?? 0));
      this.stored.saved[transcript.file] = now;
    }
    if (bytes < WORTH_CACHING_BYTES && !this.hasNewConfig) return;
    const newest = Object.entries(this.stored.saved).sort(([, a], [, b]) => (b?.activeAt ?? 0) - (a?.activeAt ?? 0));
    const saved = Object.fromEntries(newest.slice(0, KEPT_TRANSCRIPTS));
    writeCacheFileSync(this.file, JSON.stringify({ build: BUILD, root: this.root, config: this.stored.config, saved }));
  }
}
