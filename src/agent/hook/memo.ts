// What the last full look at a session found, so that the next hook can tell quickly that nothing is new. A cache:
// without it a hook is slower once, and may report damage to the list a second time.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { version } from '../../../package.json';
import { stringAt, tryParse } from '../../base/json';
import { batonHome } from '../../base/paths';
import type { HookCall } from './call';
import type { LastVersion } from './last-version';

export interface Memo {
  /** Only the release that wrote a memo reads it. */
  version: string;
  cwd: string;
  transcript: string | undefined;
  root: string;
  /** The files on which the answer depends, and how they were. */
  inputs: string[];
  stamp: string;
  /** Undefined where no transcript is metered. */
  gauge: Gauge | undefined;
  /** Undefined where no snapshots are taken. The stamp is of the last snapshot, or of the session's start. */
  tree: { top: string; stamp: number | undefined } | undefined;
  seen: Seen;
}

export interface Gauge {
  agent: HookCall['agent'];
  model: string | null;
  window: number | null;
  handoffAt: number;
  /** If the session is past the threshold and needs no more telling: the size of its transcript then. */
  settledAt: number | undefined;
}

/** What the session knows about the feature list. */
export interface Seen {
  version?: LastVersion;
  violations: string[];
  /** The keys of the features that are only claimed. */
  claims: string[];
}

export function memoFolder(): string {
  return path.join(batonHome(), 'sessions');
}

export function memoFile({ session, subagent }: Pick<HookCall, 'session' | 'subagent'>): string {
  const name = subagent === undefined ? session : `${session}.${subagent}`;
  return path.join(memoFolder(), `${name.replace(/[^\w.-]/g, '_').slice(0, 160)}.json`);
}

export function readMemo(call: Pick<HookCall, 'session' | 'subagent'>): Memo | undefined {
  try {
    const memo = tryParse(readFileSync(memoFile(call), 'utf8'));
    return stringAt(memo, 'version') === version ? (memo as Memo) : undefined;
  } catch {
    return undefined;
  }
}
