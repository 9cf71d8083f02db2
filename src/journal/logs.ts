// The output of commands. It is stored beside the journal, so that it can be pruned while the record stays.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { DAY_MS } from '../base/duration';
import { ifExists } from '../base/errors';
import { msg, type Text } from '../base/message';
import { maskSecrets } from '../base/secrets';
import type { Project } from '../git/project';

const KEPT_CHARACTERS = 16_000;
const EXCERPT_CHARACTERS = 8000;
const CUT = '[…]\n';

/** The end of the output, with secrets masked. */
export function keptOutput(output: string): string {
  // Mask before the final cut, which could remove the word that identifies a secret.
  const masked = maskSecrets(output.slice(-2 * KEPT_CHARACTERS));
  return masked.length > KEPT_CHARACTERS ? CUT + masked.slice(-KEPT_CHARACTERS) : masked;
}

export function logsFolder({ dataDir }: Pick<Project, 'dataDir'>): string {
  return path.join(dataDir, 'logs');
}

/** Returns the log's name, or null if there was no output. If the output is cut, `excerpt` is kept before it. */
export async function writeLog(project: Project, output: string, excerpt = ''): Promise<string | null> {
  if (!output.trim()) return null;
  const name = `${randomUUID()}.log`;
  await mkdir(logsFolder(project), { recursive: true, mode: 0o700 });
  const end = keptOutput(output);
  const isCut = end.startsWith(CUT) || output.length > 2 * KEPT_CHARACTERS;
  const lead = isCut && excerpt ? `${maskSecrets(excerpt).slice(0, EXCERPT_CHARACTERS)}\n\n` : '';
  await writeAtomic(path.join(logsFolder(project), name), lead + end, 0o600);
  await pruneDaily(project);
  return name;
}

export async function readLog(project: Project, name: string | null): Promise<Text> {
  return name === null ? '' : ((await findLog(project, name)) ?? msg`(The output has been pruned.)\n`);
}

/** Undefined if there was no output, or it has been pruned. */
export async function findLog(project: Project, name: string | null): Promise<string | undefined> {
  return name === null ? undefined : ifExists(readFile(path.join(logsFolder(project), path.basename(name)), 'utf8'));
}

/** Removes the logs that were written before `since`, and returns how many. */
export async function pruneLogs(project: Project, since: number): Promise<number> {
  let removed = 0;
  for (const name of (await ifExists(readdir(logsFolder(project)))) ?? []) {
    const file = path.join(logsFolder(project), name);
    if (((await ifExists(stat(file)))?.mtimeMs ?? Infinity) >= since) continue;
    await rm(file, { force: true });
    removed++;
  }
  return removed;
}

/** If the config is invalid, the retention is unknown, so nothing is pruned. */
async function pruneDaily(project: Project): Promise<void> {
  const marker = path.join(project.dataDir, 'pruned');
  if (project.problems.length > 0 || Date.now() - ((await ifExists(stat(marker)))?.mtimeMs ?? 0) < DAY_MS) return;
  await writeFile(marker, '', { mode: 0o600 });
  await pruneLogs(project, Date.now() - project.config.retentionDays * DAY_MS);
}
