// Writes and deletes hook caches. It is separate from the reader, which the quick path loads.
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from '../../base/config';
import { DAY_MS } from '../../base/duration';
import { ifExists } from '../../base/errors';
import { stringAt, tryParse } from '../../base/json';
import { AGENTS, homeOf } from '../../context/agents';
import { excludedNames } from '../../git/exclude';
import type { Project } from '../../git/project';
import { journalFile } from '../../journal/journal';
import { usualNames } from '../../notes/file-names';
import { CACHE_VERSION, hookCacheFile, hookCacheFolder, type HookCache } from './cache';
import type { HookCall } from './call';

const KEPT_DAYS = 14;

/** The files that a hook's answer depends on, apart from the transcript. */
export function inputsOf({ agent, cwd }: HookCall, project: Project): string[] {
  const { features } = project.config.files;
  const lists = features ? [features] : usualNames('features');
  // The slow path saves each version of a private file.
  const hidden = project.repo && project.isPrivate ? excludedNames(project.repo, 'private') : [];
  return [
    journalFile(project),
    ...[CONFIG_FILE, LOCAL_CONFIG_FILE, ...lists, ...hidden].map((name) => path.join(project.root, name)),
    ...[...new Set([project.root, cwd])].flatMap(
      (folder) => AGENTS[agent].windowFiles?.(homeOf(AGENTS[agent]), folder) ?? [],
    ),
  ];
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
  return deleteCaches(async (file) => stringAt(tryParse(await readFile(file, 'utf8')), 'root') === root);
}

async function deleteCaches(matches: (file: string) => Promise<boolean>): Promise<void> {
  for (const name of (await ifExists(readdir(hookCacheFolder()))) ?? []) {
    const file = path.join(hookCacheFolder(), name);
    if (await ifExists(matches(file))) await rm(file, { force: true });
  }
}
