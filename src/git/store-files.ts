// Reads and writes the store's loose objects and refs, where starting git would cost far more than the work. An object
// (gitformat-loose) is a type, a size and the content, compressed, in a file that is named after their hash.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { retryWhileBusy } from '../base/atomic-file';
import { hasCode } from '../base/errors';
import { git } from './exec';
import type { GitFolders } from './repository';
import { inStoreOnly, storeOf } from './store';

export type HashName = 'sha1' | 'sha256';
type ObjectType = 'tag' | 'tree';

/** The hash of the repository that `id` is from. */
export function hashNameOf(id: string): HashName {
  return id.length === 40 ? 'sha1' : 'sha256';
}

export function objectId(hash: HashName, type: ObjectType, content: Buffer): string {
  return createHash(hash).update(withHeader(type, content)).digest('hex');
}

/** Undefined if the object is packed, borrowed or damaged. Git then finds it, or says what is wrong. */
export function readLooseObject(repo: GitFolders, type: ObjectType, id: string): Buffer | undefined {
  try {
    const object = inflateSync(readFileSync(fileOf(repo, id)));
    const content = object.subarray(object.indexOf(0) + 1);
    return objectId(hashNameOf(id), type, content) === id ? content : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the id. As with git, a loose object is not flushed to the disk: a copy into the store does that. */
export async function writeLooseObject(
  repo: GitFolders,
  hash: HashName,
  type: ObjectType,
  content: Buffer,
): Promise<string> {
  const id = objectId(hash, type, content);
  await placeFile(repo, fileOf(repo, id), deflateSync(withHeader(type, content)));
  return id;
}

/** No lock is taken, so the ref's name must never stand for another id. All that `id` needs must be in the store. */
export async function createRef(repo: GitFolders, ref: string, id: string): Promise<void> {
  if (existsSync(path.join(storeOf(repo), 'reftable'))) {
    await git(['update-ref', ref, id], { ...inStoreOnly(repo), unkillable: true });
  } else {
    await placeFile(repo, path.join(storeOf(repo), ref), `${id}\n`);
  }
}

/** `writeAtomic` would put its temporary file beside the target, where git would take it for a ref. */
async function placeFile(repo: GitFolders, file: string, content: Buffer | string): Promise<void> {
  // Git's gc removes a file with such a name, if a kill leaves it behind.
  const temporary = path.join(storeOf(repo), 'objects', `tmp_obj_${randomUUID()}`);
  const moveIntoPlace = async (): Promise<void> => {
    await mkdir(path.dirname(file), { recursive: true });
    await retryWhileBusy(() => rename(temporary, file));
  };
  try {
    await writeFile(temporary, content);
    await moveIntoPlace().catch((error: unknown) => {
      // A gc that runs at the same time removes empty folders.
      if (!hasCode(error, 'ENOENT')) throw error;
      return moveIntoPlace();
    });
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

function withHeader(type: ObjectType, content: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
}

function fileOf(repo: GitFolders, id: string): string {
  return path.join(storeOf(repo), 'objects', id.slice(0, 2), id.slice(2));
}
