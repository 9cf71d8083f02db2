// Reads, parses and caches versions of the feature list, from the work tree or from commits.
import type { Node } from 'jsonc-parser';
import { FileError } from '../../base/errors';
import { parseJsonc } from '../../base/jsonc';
import type { Project } from '../../git/project';
import { cachedQuery } from '../../git/query-cache';
import { shortHash, type Repository } from '../../git/repository';
import { readBlob, readBlobs } from '../../git/trees';
import { parseOnce } from '../../notes/cache';
import type { Feature } from '../../notes/features/feature';
import { parseFeatures, readFeatures, type FeatureEntry } from '../../notes/features/read';
import type { BlobIds } from './list-commits';
import { listDecoder, type ListDecoder } from './list-decoder';

export interface ListVersion {
  text: string;
  items: FeatureEntry[];
  /** The node that contains the entries. Undefined if the file is empty or is not a list. */
  container: Node | undefined;
  isConvincing: boolean;
}

/** Throws a `FileError` for invalid JSON. */
export function parseVersion(file: string, text: string): ListVersion {
  const list = text.trim() ? readFeatures(text, parseJsonc(file, text)) : undefined;
  return { text, items: list?.items ?? [], container: list?.container, isConvincing: list?.isConvincing ?? false };
}

export interface StoredList {
  /** Undefined if the text is not in any commit. */
  bytes: Buffer | undefined;
  text: string;
  items: Feature[];
  /** False if the file is empty or contains something else. */
  isList: boolean;
}

/**
 * `object` is a blob id, or a commit id and a path. Undefined if it is not a readable version of `file`. With a `role`,
 * the parse is cached under that name.
 */
export async function storedVersion(
  project: Project,
  repo: Repository,
  file: string,
  object: string,
  role?: string,
): Promise<StoredList | undefined> {
  const bytes = await cachedQuery(repo, 'list version', object, () => readBlob(repo, object));
  const text = bytes && (await listDecoder(project, repo, file)(bytes));
  return text === undefined ? undefined : versionOf(repo, bytes, text, role);
}

async function versionOf(
  repo: Repository,
  bytes: Buffer | undefined,
  text: string,
  role?: string,
): Promise<StoredList | undefined> {
  try {
    const parse = (): Feature[] | undefined => (text.trim() ? parseFeatures('', text)?.items : undefined);
    const items = role === undefined ? parse() : await parseOnce({ repo }, role, text, parse);
    return { bytes, text, items: items ?? [], isList: items !== undefined };
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

const BATCH = 100;
const KEPT_PARSED = 8;
const UNCOMMITTED_PREFIX = 'mended-';

/** The cache refers to a text that no longer exists. */
export class MissingTextError extends Error {}

/** Caches the texts that a replay needs, by blob id or, if uncommitted, by hash. An empty name means no list. */
export class ListTexts {
  /** The uncommitted texts that were added to this instance. */
  readonly uncommitted = new Map<string, string>();
  private blobs = new Map<string, Buffer | undefined>();
  private upcoming: string[] = [];
  private readonly parsed = new Map<string, ListVersion>();

  constructor(
    private readonly repo: Repository,
    private readonly decode: ListDecoder,
    private readonly readKept: (name: string) => Promise<string | undefined>,
  ) {}

  /** Announces the blobs that will be needed, roughly in order, so that they can be read in batches. */
  expect(ids: string[]): void {
    this.upcoming = [...new Set(ids)];
  }

  add(text: string): string {
    const name = UNCOMMITTED_PREFIX + shortHash(text);
    this.uncommitted.set(name, text);
    return name;
  }

  /** Undefined for an uncommitted text. */
  private async bytes(name: string): Promise<Buffer | undefined> {
    if (name === '' || name.startsWith(UNCOMMITTED_PREFIX)) return undefined;
    if (!this.blobs.get(name)) {
      const ids = [name, ...this.upcoming.splice(0, BATCH)];
      const read = (): Promise<(Buffer | undefined)[]> => readBlobs({ cwd: this.repo.top }, ids);
      // A single blob is usually the baseline, which is asked for again. A batch would take too much memory.
      const next = await (ids.length === 1 ? cachedQuery(this.repo, 'baseline blob', name, read) : read());
      this.blobs = new Map([...this.blobs].slice(-BATCH));
      ids.forEach((id, index) => this.blobs.set(id, next[index]));
    }
    const bytes = this.blobs.get(name);
    if (!bytes) throw new MissingTextError();
    return bytes;
  }

  async text(name: string): Promise<string> {
    if (name === '') return '';
    const bytes = await this.bytes(name);
    if (bytes) return (await this.decode(bytes)) ?? '';
    const text = this.uncommitted.get(name) ?? (await this.readKept(name));
    if (text === undefined) throw new MissingTextError();
    return text;
  }

  async stored(name: string, role: string): Promise<StoredList | undefined> {
    return versionOf(this.repo, await this.bytes(name), await this.text(name), role);
  }

  /** A text that cannot be read has no entries. */
  async version(name: string): Promise<ListVersion> {
    const version = this.parsed.get(name) ?? parseOrEmpty(await this.text(name));
    this.parsed.delete(name);
    this.parsed.set(name, version);
    if (this.parsed.size > KEPT_PARSED) this.parsed.delete(this.parsed.keys().next().value ?? '');
    return version;
  }

  /** Picks the list from a commit's files. Unless it has the current name, a file must look like a feature list. */
  async choose(files: BlobIds, names: readonly string[]): Promise<string | undefined> {
    const present = names.filter((name) => files[name]);
    if (present.length === 1 && present[0] === names[0]) return present[0];
    for (const name of present) {
      const { items, isConvincing } = await this.version(files[name] ?? '');
      if (items.length > 0 && (isConvincing || name === names[0])) return name;
    }
    return present.find((name) => name === names[0]);
  }
}

function parseOrEmpty(text: string): ListVersion {
  try {
    return parseVersion('', text);
  } catch (error) {
    if (error instanceof FileError) return parseVersion('', '');
    throw error;
  }
}
