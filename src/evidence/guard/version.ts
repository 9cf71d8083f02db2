// One version of the feature list, from the work tree or from a commit.
import type { Node } from 'jsonc-parser';
import { decode, encodingOf, isAmbiguous, type Encoding } from '../../base/encoding';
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
  /** Undefined if no commit holds the text. */
  bytes: Buffer | undefined;
  text: string;
  items: Feature[];
  /** If not, the file is empty or holds something else. */
  isList: boolean;
}

/**
 * The list may have been converted since, so a version is in `encoding` or in UTF-8. Undefined if it fits neither, or
 * both: a wrong reading would show changes that nobody made.
 */
export async function decodeVersion(bytes: Buffer, encoding: Encoding): Promise<string | undefined> {
  const text = (await decode(bytes, encoding))?.text;
  if (!isAmbiguous(bytes, encoding)) return text;
  return text === undefined ? bytes.toString() : undefined;
}

/** Undefined if `object` names no version of `file` that can be read. `role` is for a version that is read often. */
export async function storedVersion(
  { config }: Project,
  repo: Repository,
  file: string,
  object: string,
  role?: string,
): Promise<StoredVersion | undefined> {
  const bytes = await readBlob(repo, object);
  const text = bytes && (await decodeVersion(bytes, encodingOf(config.encoding, file)));
  return text === undefined ? undefined : versionOf(repo, bytes, text, role);
}

export async function versionOf(
  repo: Repository,
  bytes: Buffer | undefined,
  text: string,
  role?: string,
): Promise<StoredVersion | undefined> {
  try {
    const parse = (): Feature[] | undefined => (text.trim() ? parseFeatures('', text)?.items : undefined);
    const items = role === undefined ? parse() : await parseOnce({ repo }, role, text, parse);
    return { bytes, text, items: items ?? [], isList: items !== undefined };
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}
