// One version of the feature list, from the work tree or from a commit.
import type { Node } from 'jsonc-parser';
import { decode } from '../../base/encoding';
import { FileError } from '../../base/errors';
import { parseJsonc } from '../../base/jsonc';
import type { Project } from '../../git/project';
import type { Repository } from '../../git/repository';
import { readBlob } from '../../git/trees';
import type { Feature } from '../../notes/features/feature';
import { parseFeatures, readFeatures, type Entry } from '../../notes/features/read';
import { parseOnce } from '../../notes/parse-cache';

export interface Version {
  text: string;
  items: Entry[];
  /** What holds the entries. Undefined if the file is empty, or holds no list. */
  container: Node | undefined;
  isConvincing: boolean;
}

/** It throws a `FileError` for broken JSON. */
export function parseVersion(file: string, text: string): Version {
  const list = text.trim() ? readFeatures(text, parseJsonc(file, text)) : undefined;
  return { text, items: list?.items ?? [], container: list?.container, isConvincing: list?.isConvincing ?? false };
}

export interface StoredVersion {
  bytes: Buffer;
  text: string;
  items: Feature[];
  /** If not, the file is empty or holds something else. */
  isList: boolean;
}

/** Undefined if `object` names no file, or one that cannot be read. `role` is for a version that is read often. */
export async function storedVersion(
  project: Project,
  repo: Repository,
  object: string,
  role?: string,
): Promise<StoredVersion | undefined> {
  const bytes = await readBlob(repo, object);
  return bytes && versionOf(project, repo, bytes, role);
}

export async function versionOf(
  { config }: Project,
  repo: Repository,
  bytes: Buffer,
  role?: string,
  decoded?: string,
): Promise<StoredVersion | undefined> {
  try {
    const text = decoded ?? decode(bytes, config.encoding).text;
    const parse = (): Feature[] | undefined => (text.trim() ? parseFeatures('', text)?.items : undefined);
    const items = role === undefined ? parse() : await parseOnce({ repo }, role, text, parse);
    return { bytes, text, items: items ?? [], isList: items !== undefined };
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}
