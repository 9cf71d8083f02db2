// Reads and replaces a text file of the user's, within the project and in the file's own encoding.
import { readFile, stat } from 'node:fs/promises';
import { writeAtomic } from './atomic-file';
import { decode, encodeLike, type Decoded, type LegacyEncoding } from './encoding';
import { BatonError, FileError, ifExists, isReadOnly } from './errors';
import { resolveInside } from './paths';
import { entityOf, lineFinder } from './text';

const MAX_BYTES = 20 * 1024 * 1024;

/** Where a project's files are. */
export interface Place {
  /** The real path of the project's folder. */
  root: string;
  /** No link or configured path may lead out of this folder: the repository's, else the project's. */
  boundary: string;
  config?: { encoding?: LegacyEncoding };
  /** It throws for a file that must not be written. */
  beforeWrite?: (name: string) => Promise<void>;
}

export interface TextFile extends Decoded {
  /** The path from the project's folder. */
  name: string;
}

/** Undefined if the file does not exist. */
export async function readTextFile(place: Place, name: string): Promise<TextFile | undefined> {
  try {
    const real = await resolveInside(place.boundary, place.root, name);
    const stats = await ifExists(stat(real));
    if (!stats) return undefined;
    if (!stats.isFile()) throw new FileError(name, null, 'This is not a regular file.');
    if (stats.size > MAX_BYTES) {
      throw new FileError(
        name,
        null,
        'The file is larger than 20 MB, so it was not read. Move its older part to another file.',
      );
    }
    const bytes = await ifExists(readFile(real));
    if (!bytes) return undefined;
    const decoded = decode(bytes, place.config?.encoding);
    const zero = decoded.text.indexOf('\0');
    if (zero >= 0) {
      throw new FileError(
        name,
        lineFinder(decoded.text)(zero),
        'The file holds zero bytes: it is not text, or mixes UTF-16 with another encoding. Save it again as UTF-8.',
      );
    }
    return { ...decoded, name };
  } catch (error) {
    throw isReadOnly(error) ? new FileError(name, null, 'You have no permission to read this file.') : error;
  }
}

/** Writes `text` as the new content of a file that was read as `old`, or did not exist. The caller holds the lock. */
export async function writeTextFile(
  place: Place,
  name: string,
  old: TextFile | undefined,
  text: string,
  mode?: number,
): Promise<void> {
  // A character that a legacy encoding lacks is written in a form that reads back as that character.
  const bytes = old ? encodeLike(old, text, name.endsWith('.json') ? jsonEscape : entityOf) : text;
  if (bytes === undefined) {
    throw new FileError(
      name,
      null,
      'A line to be changed holds bytes that cannot be decoded, so nothing was written. Mend the � in it, and try again.',
    );
  }
  await place.beforeWrite?.(name);
  try {
    await writeAtomic(await resolveInside(place.boundary, place.root, name), bytes, mode);
  } catch (error) {
    throw isReadOnly(error)
      ? new BatonError(
          'failed',
          `${name} or its folder is read-only, so nothing was written. Make it writable, and try again.`,
        )
      : error;
  }
}

function jsonEscape(char: string): string {
  return char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
