// Caches what the hook's slow path found, so that the next hook can quickly determine that nothing has changed. Without
// the cache, a hook is slower once, and may report damage to the feature list a second time.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { version } from '../../../package.json';
import { stringAt, tryParse } from '../../base/json';
import { sessionCacheFolder } from '../../base/paths';
import type { TreeListing } from '../../git/small-tree';
import type { HookCall } from './call';

/** A cache from another release, or with other fields, is ignored. */
export const CACHE_VERSION = `${version}/3`;

export interface HookCache {
  version: string;
  cwd: string;
  transcript: string | undefined;
  root: string;
  /** The files that the answer depends on, and their stamp at that time. */
  inputs: string[];
  stamp: string;
  /** Undefined if no transcript is metered. */
  usage: UsageSnapshot | undefined;
  /** Undefined if snapshots are off. The stamp is from the last snapshot, or from the session's start. */
  tree: { top: string; stamp: number | undefined; listing?: TreeListing | undefined } | undefined;
  seen: FeatureListState;
}

export interface UsageSnapshot {
  agent: string;
  /** What the transcript said of its model, its window and its last compaction. A change may move the threshold. */
  model: string | null;
  reported: number | undefined;
  compaction: string | null;
  /** The tokens at which the session is past the threshold. Null if the window is unknown. */
  dueAt: number | null;
  /** The transcript's size when the session was past the threshold and needed no further notice. */
  settledAt: number | undefined;
}

/** What the session knows about the feature list. */
export interface FeatureListState {
  version?: LastVersion;
  violations: string[];
  /** The keys of the features that are only claimed. */
  claims: string[];
}

export interface LastVersion {
  /** Undefined if there was no list. */
  blob: string | undefined;
  head: string | undefined;
  branch: string | undefined;
}

export function hookCacheFile({ session, subagent }: Pick<HookCall, 'session' | 'subagent'>): string {
  const name = subagent === undefined ? session : `${session}.${subagent}`;
  return path.join(sessionCacheFolder(), `${name.replace(/[^\w.-]/g, '_').slice(0, 160)}.json`);
}

export function readHookCache(call: Pick<HookCall, 'session' | 'subagent'>): HookCache | undefined {
  try {
    const cache = tryParse(readFileSync(hookCacheFile(call), 'utf8'));
    return stringAt(cache, 'version') === CACHE_VERSION ? (cache as HookCache) : undefined;
  } catch {
    return undefined;
  }
}
