// Lists and reads the committed versions of one file. Paths here are from the top of the work tree. Every brief needs
// these, and loading simple-git would slow it down.
import { git, listPaths, tryGit, type GitOptions } from './exec';
import { readBlobs } from './trees';

export interface FileVersion {
  commit: string;
  /** The nearest earlier commits that changed the file. */
  parents: string[];
  /** The author date, which a rebase does not change. */
  time: string;
  path: string;
}

export interface BlobVersion extends FileVersion {
  /** Undefined if the commit deleted the file, or a partial clone lacks it. */
  blob: string | undefined;
  size: number;
}

/** The id of the file's content at `ref`. */
export function blobAt(options: GitOptions, ref: string, path: string): Promise<string | undefined> {
  return tryGit(['rev-parse', '-q', '--verify', `${ref}:${path}`], options);
}

/** Newest first. Follows renames. */
export async function listVersions(
  options: GitOptions,
  range: readonly string[],
  path: string,
  limit: number,
): Promise<FileVersion[]> {
  const count = Number.isFinite(limit) ? [`--max-count=${limit}`] : [];
  const log = await git(
    ['rev-list', '--parents', '--format=%aI', ...count, ...range, '--', `:(literal)${path}`],
    options,
  );
  const versions = Array.from(log.matchAll(/^commit (.+)\n(.+)$/gm), ([, ids = '', time = '']): FileVersion => {
    const [commit = '', ...parents] = ids.trim().split(' ');
    return { commit, parents, time, path };
  });
  const first = versions.at(-1);
  const oldPath = first?.parents.length === 0 && versions.length < limit && (await renamedFrom(options, first));
  if (!first || !oldPath) return versions;
  const earlier = await listVersions(options, [`${first.commit}^`], oldPath, limit - versions.length);
  first.parents = earlier.slice(0, 1).map(({ commit }) => commit);
  return [...versions, ...earlier];
}

async function renamedFrom(options: GitOptions, { commit, path }: FileVersion): Promise<string | undefined> {
  const flags = ['-r', '-z', '-M', '--no-commit-id', '--name-status', '--diff-filter=R'];
  // Each rename is three fields: its score, the old path and the new one.
  const fields = await listPaths(['diff-tree', ...flags, commit], options);
  return fields.find((_, index) => index % 3 === 1 && fields[index + 1] === path);
}

export async function withBlobs(options: GitOptions, versions: readonly FileVersion[]): Promise<BlobVersion[]> {
  const input = versions.map(({ commit, path }) => `${commit}:${path}\n`).join('');
  const answers = (await git(['cat-file', '--batch-check'], { ...options, input })).split('\n');
  return versions.map((version, index) => {
    const [, blob, size = 0] = /^(\w+) blob (\d+)$/.exec(answers[index] ?? '') ?? [];
    return { ...version, blob, size: Number(size) };
  });
}

const BATCH_BYTES = 4 * 1024 * 1024;
/** Enough for the id, type and size that git prints before a blob, and the line end after it. */
const FRAME_BYTES = 100;

/** Yields each version with its content. The buffer is reused, so a content is valid only until the next one. */
export async function* readVersions(
  options: GitOptions,
  versions: readonly BlobVersion[],
): AsyncGenerator<[BlobVersion, Buffer]> {
  const batches: BlobVersion[][] = [];
  let room = 0;
  for (const version of versions) {
    if (version.size + FRAME_BYTES > room || batches.length === 0) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(version);
    room -= version.size + FRAME_BYTES;
  }
  const output = Buffer.alloc(versions.reduce((most, { size }) => Math.max(most, size + FRAME_BYTES), BATCH_BYTES));
  for (const batch of batches) {
    const ids = batch.flatMap(({ blob }) => blob ?? []);
    const blobs = await readBlobs(options, ids, output);
    for (const version of batch) yield [version, (version.blob && blobs.shift()) || Buffer.alloc(0)];
  }
}
