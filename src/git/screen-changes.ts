// Sorts the uncommitted changes into those that a commit may take, and those that are always left out.
import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { findKeys } from '../base/keys';
import { isWithin } from '../base/paths';
import { hasSecretName, maskTokens } from '../base/secrets';
import { splitLines } from '../base/text';
import { generatedFolders } from './generated-folders';
import { findMoves } from './moves';
import { fromProject, type Repository } from './repository';
import { MAX_BYTES, REASONS, screen, type Skipped } from './screen';
import type { Change, TreeStatus } from './status';
import { readBlob } from './trees';

export interface Screened {
  changes: Change[];
  skipped: Skipped[];
}

/** `written` are the files that agents' edit tools wrote. */
export async function screenChanges(
  repo: Repository,
  { changes: all, inSubmodules }: TreeStatus,
  written: readonly string[] = [],
): Promise<Screened> {
  const added = all.filter(({ kind }) => kind === 'added').map((change) => change.path);
  // A folder into which committed files were moved is source, whatever its name.
  const deleted = new Set(all.filter(({ kind }) => kind === 'deleted').map(baseNameOf));
  const moved = await findMoves(
    repo,
    all,
    all.filter((change) => deleted.has(baseNameOf(change))),
  );
  const folders = await generatedFolders(repo, added, [...written, ...moved.keys()]);
  const { changes, skipped } = await screenFiles(
    repo,
    all.filter((change) => !isWithin(change.path, folders)),
  );
  return {
    changes,
    skipped: [
      ...skipped,
      ...[...folders].map((folder) => ({ path: folder, reason: REASONS.generated })),
      ...inSubmodules.map((name) => ({ path: name, reason: REASONS.submodule })),
    ],
  };
}

/** Judges each file by itself. What HEAD has already under another name gives nothing away. */
export async function screenFiles(repo: Repository, all: readonly Change[]): Promise<Screened> {
  const deleted = new Map(all.filter(({ kind }) => kind === 'deleted').map((change) => [baseNameOf(change), change]));
  const verdicts = new Map<Change, keyof typeof REASONS | 'gone'>();
  for (const change of all) {
    const isNew = change.kind === 'added' && !change.isSubmodule;
    const before = change.committed ?? deleted.get(baseNameOf(change))?.committed;
    const verdict =
      (isNew ? screen(repo.top, fromProject(repo, change.path)) : undefined) ??
      ((await addsKey(repo, change, before)) ? 'key' : undefined);
    if (verdict) verdicts.set(change, verdict);
  }
  const moved = await findMoves(repo, all, [...verdicts.keys()]);
  const screened: Screened = { changes: [], skipped: [] };
  for (const change of all) {
    const verdict = moved.has(change.path) ? undefined : verdicts.get(change);
    if (!verdict) screened.changes.push(change);
    else if (verdict !== 'gone') {
      screened.skipped.push({ path: change.path.replace(/\/$/, ''), reason: REASONS[verdict] });
    }
  }
  return screened;
}

function baseNameOf(change: Change): string {
  return path.posix.basename(change.path);
}

/** A key that the committed version has already is no reason to hold back other changes. */
async function addsKey(repo: Repository, change: Change, committed: string | undefined): Promise<boolean> {
  if (change.kind === 'deleted') return false;
  const text = searchable(contentOf(path.join(repo.top, fromProject(repo, change.path))));
  // In a file that is meant for secrets, any password counts.
  const lines = hasSecretName(baseNameOf(change)) ? splitLines(text).map((line) => line.trim()) : [];
  const found = [...findKeys(text), ...lines.filter((line) => maskTokens(line) !== line)];
  if (found.length === 0 || committed === undefined) return found.length > 0;
  const old = searchable(await readBlob(repo, committed));
  return found.some((key) => !old.includes(key));
}

function contentOf(file: string): Buffer | undefined {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(file) : undefined;
  } catch {
    return undefined; // Git says why, when it cannot read the file either.
  }
}

/** Keys are ASCII, so without its zero bytes UTF-16 shows them too. */
function searchable(bytes: Buffer | undefined): string {
  return bytes?.toString('latin1').replaceAll('\0', '') ?? '';
}
