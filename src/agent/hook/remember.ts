// Writes the memo that `quiet.ts` goes by.
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { version } from '../../../package.json';
import { writeAtomic } from '../../base/atomic-file';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from '../../base/config';
import { DAY_MS } from '../../base/duration';
import { ifExists } from '../../base/errors';
import { stringAt, tryParse } from '../../base/json';
import { AGENTS, homeOf } from '../../context/agents';
import { excludedNames } from '../../git/exclude';
import type { Project } from '../../git/project';
import { journalFile } from '../../journal/journal';
import { usualNames } from '../../notes/candidates';
import type { HookCall } from './call';
import { memoFile, memoFolder, type Memo } from './memo';

const KEPT_DAYS = 14;

/** The files whose change can give a hook something to say, apart from the transcript. */
export function inputsOf({ agent, cwd }: HookCall, project: Project): string[] {
  const { features } = project.config.files;
  const lists = features ? [features] : usualNames('features');
  // A full look keeps each version of a private file.
  const hidden = project.repo && project.isPrivate ? excludedNames(project.repo, 'private') : [];
  return [
    journalFile(project),
    ...[CONFIG_FILE, LOCAL_CONFIG_FILE, ...lists, ...hidden].map((name) => path.join(project.root, name)),
    ...[...new Set([project.root, cwd])].flatMap(
      (folder) => AGENTS[agent].windowFiles?.(homeOf(AGENTS[agent]), folder) ?? [],
    ),
  ];
}

export function writeMemo(call: HookCall, found: Omit<Memo, 'version' | 'cwd' | 'transcript'>): Promise<void> {
  const memo: Memo = { version, cwd: call.cwd, transcript: call.transcript, ...found };
  return writeAtomic(memoFile(call), JSON.stringify(memo), 0o600);
}

export function forgetOldSessions(): Promise<void> {
  return forget(async (file) => Date.now() - (await stat(file)).mtimeMs > KEPT_DAYS * DAY_MS);
}

export function forgetSessionsOf(root: string): Promise<void> {
  return forget(async (file) => stringAt(tryParse(await readFile(file, 'utf8')), 'root') === root);
}

async function forget(isMeant: (file: string) => Promise<boolean>): Promise<void> {
  for (const name of (await ifExists(readdir(memoFolder()))) ?? []) {
    const file = path.join(memoFolder(), name);
    if (await ifExists(isMeant(file))) await rm(file, { force: true });
  }
}
