// The versions of the list that one reading of history needs, each read and parsed about once.
import type { Encoding } from '../../base/encoding';
import { FileError } from '../../base/errors';
import { shortHash, type Repository } from '../../git/repository';
import { readBlobs } from '../../git/trees';
import type { Files } from './list-commits';
import { decodeVersion, parseVersion, type Version } from './version';

const BATCH = 100;
const KEPT_PARSED = 8;
const MENDED = 'mended-';

/** The cache names a text that is gone. */
export class MissingText extends Error {}

/** A text goes by its blob's id, or by a name of its own if no commit holds it. The empty name is no list. */
export class ListTexts {
  /** The texts that no commit holds, as far as they were made here. */
  readonly mended = new Map<string, string>();
  private blobs = new Map<string, Buffer | undefined>();
  private upcoming: string[] = [];
  private readonly parsed = new Map<string, Version>();

  constructor(
    private readonly repo: Repository,
    private readonly encoding: Encoding,
    private readonly readKept: (name: string) => Promise<string | undefined>,
  ) {}

  /** These blobs will be asked for in about this order, so they are read in batches. */
  expect(ids: string[]): void {
    this.upcoming = [...new Set(ids)];
  }

  add(text: string): string {
    const name = MENDED + shortHash(text);
    this.mended.set(name, text);
    return name;
  }

  /** Undefined for a text that no commit holds. */
  async bytes(name: string): Promise<Buffer | undefined> {
    if (name === '' || name.startsWith(MENDED)) return undefined;
    if (!this.blobs.get(name)) {
      const ids = [name, ...this.upcoming.splice(0, BATCH)];
      const next = await readBlobs({ cwd: this.repo.top }, ids);
      this.blobs = new Map([...this.blobs].slice(-BATCH));
      ids.forEach((id, index) => this.blobs.set(id, next[index]));
    }
    const bytes = this.blobs.get(name);
    if (!bytes) throw new MissingText();
    return bytes;
  }

  async text(name: string): Promise<string> {
    if (name === '') return '';
    const bytes = await this.bytes(name);
    if (bytes) return (await decodeVersion(bytes, this.encoding)) ?? '';
    const text = this.mended.get(name) ?? (await this.readKept(name));
    if (text === undefined) throw new MissingText();
    return text;
  }

  /** A text that cannot be read has no entries. */
  async version(name: string): Promise<Version> {
    const version = this.parsed.get(name) ?? parseOrEmpty(await this.text(name));
    this.parsed.delete(name);
    this.parsed.set(name, version);
    if (this.parsed.size > KEPT_PARSED) this.parsed.delete(this.parsed.keys().next().value ?? '');
    return version;
  }

  /** Which of a commit's files is the list. Under any name but today's, a file must look like one. */
  async choose(files: Files, names: readonly string[]): Promise<string | undefined> {
    const present = names.filter((name) => files[name]);
    if (present.length === 1 && present[0] === names[0]) return present[0];
    for (const name of present) {
      const { items, isConvincing } = await this.version(files[name] ?? '');
      if (items.length > 0 && (isConvincing || name === names[0])) return name;
    }
    return present.find((name) => name === names[0]);
  }
}

function parseOrEmpty(text: string): Version {
  try {
    return parseVersion('', text);
  } catch (error) {
    if (error instanceof FileError) return parseVersion('', '');
    throw error;
  }
}
