// Writes and deletes hook caches. It is separate from the reader, which the quick path loads.
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { homeOf } from '../../adapters/registry';
import { writeAtomic } from '../../base/atomic-file';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from '../../base/config-defaults';
import { DAY_MS } from '../../base/duration';
import { ifExists } from '../../base/errors';
import { stringAt, tryParse } from '../../base/json';
import { isInside, sessionCacheFolder } from '../../base/paths';
import { thresholdsFor, tokensAtThreshold, type Session } from '../../context/session';
import { worktreesFolder } from '../../git/checkouts';
import { excludedNames } from '../../git/exclude';
import type { Project } from '../../git/project';
import { journalFile } from '../../journal/journal';
import { usualNames } from '../../notes/file-names';
import { CACHE_VERSION, hookCacheFile, type HookCache, type UsageSnapshot } from './cache';
import type { HookCall } from './call';
import { agentOf } from './caller';

const KEPT_DAYS = 14;

/** The files that a hook's answer depends on, apart from the transcript. */
export function inputsOf(call: HookCall, project: Project): string[] {
  const agent = agentOf(call);
  const { features } = project.config.files;
  const lists = features ? [features] : usualNames('features');
  // The slow path saves each version of a private file.
  const hidden = project.repo && project.isPrivate ? excludedNames(project.repo, 'private') : [];
  return [
    journalFile(project),
    ...(project.repo ? [worktreesFolder(project.repo)] : []),
    ...[CONFIG_FILE, LOCAL_CONFIG_FILE, ...lists, ...hidden].map((name) => path.join(project.root, name)),
    ...[...new Set([project.root, call.cwd, call.startFolder ?? call.cwd])].flatMap(
      (folder) => agent?.sessions.windowFiles?.(homeOf(agent), folder) ?? [],
    ),
  ];
}

/** What the quick path needs in order to see that no notice is due. */
export async function snapshotOf(
  { caller }: HookCall,
  session: Session,
  { config }: Project,
  settledAt: number | undefined,
): Promise<UsageSnapshot | undefined> {
  const { agent, model, transcript } = session;
  if (caller?.agent !== agent) return undefined;
  const { reported, compaction } = await caller.glance.latest(transcript, model);
  const dueAt = tokensAtThreshold(session, thresholdsFor(session, config).handoffAt);
  return { agent, model, reported: reported?.size, compaction, dueAt, settledAt };
}

export function writeHookCache(
  call: HookCall,
  found: Omit<HookCache, 'version' | 'cwd' | 'transcript'>,
): Promise<void> {
  const cache: HookCache = { version: CACHE_VERSION, cwd: call.cwd, transcript: call.transcript, ...found };
  return writeAtomic(hookCacheFile(call), JSON.stringify(cache), 0o600);
}

export function deleteOldHookCaches(): Promise<void> {
  return deleteCaches(async (file) => Date.now() - (await stat(file)).mtimeMs > KEPT_DAYS * DAY_MS);
}

export function deleteHookCachesOf(root: string): Promise<void> {
  return deleteCaches(async (file) => {
    const folder = stringAt(tryParse(await readFile(file, 'utf8')), 'root');
    return folder !== undefined && isInside(root, folder);
  });
}

async function deleteCaches(matches: (file: string) => Promise<boolean>): Promise<void> {
  for (const name of (await ifExists(readdir(sessionCacheFolder()))) ?? []) {
    const file = path.join(sessionCacheFolder(), name);
    if (await ifExists(matches(file))) await rm(file, { force: true });
  }
}
