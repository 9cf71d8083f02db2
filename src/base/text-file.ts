// Reads and writes the user's text files, inside the project and in each file's own encoding.
import { readFile, stat } from 'node:fs/promises';
import { writeAtomic } from './atomic-file';
import {
  actualEncoding,
  bomEncoding,
  decodeLossy,
  decodeText,
  encodeText,
  encodingOf,
  ENCODINGS,
  isAmbiguous,
  namedEncoding,
  type Decoded,
  type Encoding,
  type EncodingSetting,
} from './encoding';
import { BatonError, collectProblem, FileError, ifExists, isReadOnly } from './errors';
import { msg } from './message';
import { resolveInside } from './paths';
import { lineFinder } from './text';

const MAX_BYTES = 20 * 1024 * 1024;
const NON_ASCII = /[^\0-\x7f]/u;

/** Where a project's files are. */
export interface ProjectLocation {
  /** The real path of the project's folder. */
  root: string;
  /** No link or configured path may lead outside this folder: the repository's top, else the project's. */
  boundary: string;
  config?: { encoding?: EncodingSetting };
  /** Throws if the file must not be written. */
  beforeWrite?: (name: string) => Promise<void>;
}

export interface TextFile extends Decoded {
  /** Relative to the project's folder. */
  name: string;
  bytes: Buffer;
}

/** For a file that other programs read as Unicode, such as AGENTS.md or a config. Undefined if it does not exist. */
export async function readTextFile(place: ProjectLocation, name: string): Promise<TextFile | undefined> {
  const bytes = await readBytes(place, name);
  return bytes && decodeFile(name, bytes);
}

/** For a state file or its archive, which the `encoding` setting covers. Undefined if it does not exist. */
export async function readStateText(place: ProjectLocation, name: string): Promise<TextFile | undefined> {
  const bytes = await readBytes(place, name);
  return bytes && decodeStateFile(name, bytes, place.config?.encoding);
}

/** The encodings in which a state file is valid, each with the file's first non-ASCII line as a preview. */
export async function previewEncodings(
  place: ProjectLocation,
  name: string,
): Promise<{ encoding: Encoding; line: string }[]> {
  const previews = ENCODINGS.map(async (encoding) => {
    const file = await collectProblem([], () =>
      readStateText({ ...place, config: { encoding: { [name]: encoding } } }, name),
    );
    return file ? [{ encoding, line: file.text.split(/[\r\n]/).find((line) => NON_ASCII.test(line)) ?? '' }] : [];
  });
  return (await Promise.all(previews)).flat();
}

export async function readBytes(place: ProjectLocation, name: string): Promise<Buffer | undefined> {
  try {
    const real = await resolveInside(place.boundary, place.root, name);
    const stats = await ifExists(stat(real));
    if (!stats) return undefined;
    if (!stats.isFile()) throw new FileError(name, null, msg`This is not a regular file.`);
    if (stats.size > MAX_BYTES) {
      const message = msg`The file is larger than 20 MB, so it was not read. Move its older part to another file.`;
      throw new FileError(name, null, message);
    }
    return await ifExists(readFile(real));
  } catch (error) {
    throw isReadOnly(error) ? new FileError(name, null, msg`You have no permission to read this file.`) : error;
  }
}

async function decodeStateFile(name: string, bytes: Buffer, setting: EncodingSetting | undefined): Promise<TextFile> {
  const encoding = encodingOf(setting, name);
  if (namedEncoding(setting, name) ? actualEncoding(bytes, encoding) !== encoding : isAmbiguous(bytes, encoding)) {
    const message = msg`Ambiguous encoding: the text could be UTF-8 or ${encoding.toUpperCase()}. Set "encoding" for this file in .baton/config.json.`;
    throw new FileError(name, lineOf(NON_ASCII, bytes.toString()), message, 'encoding');
  }
  return decodeFile(name, bytes, encoding);
}

/** Pass `configured` for a file that the setting covers. Throws a `FileError` unless the bytes are valid text. */
export async function decodeFile(name: string, bytes: Buffer, configured?: Encoding): Promise<TextFile> {
  const decoded = await decodeText(bytes, configured);
  const text = decoded?.text ?? (await decodeLossy(bytes, configured));
  if (text.includes('\0')) {
    const message = msg`The file has NUL bytes: it is not text, or has UTF-16 without a BOM. Save it as UTF-8.`;
    throw new FileError(name, lineOf(/\0/, text), message);
  }
  if (decoded) return { ...decoded, name, bytes };

  const line = lineOf(/\ufffd/, text) ?? lineOf(NON_ASCII, text);
  if (configured === undefined || bomEncoding(bytes)) {
    throw new FileError(name, line, msg`Invalid bytes. Fix this line, and save the file as UTF-8.`);
  }
  const message = msg`Invalid ${configured.toUpperCase()}. Fix this line, or set "encoding" for this file in .baton/config.json.`;
  throw new FileError(name, line, message, 'encoding');
}

function lineOf(pattern: RegExp, text: string): number | null {
  const offset = text.search(pattern);
  return offset < 0 ? null : lineFinder(text)(offset);
}

/** Writes `text` as the new content of a file that was read as `old`, or did not exist. The caller holds the lock. */
export async function writeTextFile(
  place: ProjectLocation,
  name: string,
  old: TextFile | undefined,
  text: string,
  mode?: number,
): Promise<void> {
  await writeBytes(place, name, old ? await encodeText({ ...old, text }) : Buffer.from(text), mode);
}

/** Like `writeTextFile`, for a state file. Refuses a write that would change other bytes or would not read back. */
export async function writeStateText(
  place: ProjectLocation,
  name: string,
  old: TextFile | undefined,
  text: string,
): Promise<void> {
  if (!old) return writeBytes(place, name, await encodeNewStateFile(place, name, text));
  const bytes = await encodeText({ ...old, text });
  if (!old.hasBom && old.encoding !== 'utf-8') await requireLossless(place, old, bytes, text);
  return writeBytes(place, name, bytes);
}

/** A new state file is UTF-8. If the setting gives it another encoding, it gets a BOM to override that. */
export function encodeNewStateFile({ config }: ProjectLocation, name: string, text: string): Promise<Buffer> {
  return encodeText({ text, encoding: 'utf-8', hasBom: encodingOf(config?.encoding, name) !== 'utf-8' });
}

/** A legacy encoding lacks most characters, and has two byte sequences for some. */
async function requireLossless({ config }: ProjectLocation, old: TextFile, bytes: Buffer, text: string): Promise<void> {
  const [name, encoding] = [old.name, old.encoding.toUpperCase()];
  const stored = Array.from((await decodeStateFile(name, bytes, config?.encoding)).text);
  const lost = Array.from(text).find((char, index) => char !== stored[index]);
  if (lost !== undefined) {
    const message = msg`${encoding} cannot store “${lost}”, so nothing was written. Leave it out, or save the file as UTF-8.`;
    throw new FileError(name, null, message);
  }
  if (!(await encodeText(old)).equals(old.bytes)) {
    const message = msg`Saving the file as ${encoding} would change other lines, so nothing was written. Save it as UTF-8.`;
    throw new FileError(name, null, message);
  }
}

async function writeBytes(place: ProjectLocation, name: string, bytes: Buffer, mode?: number): Promise<void> {
  await place.beforeWrite?.(name);
  try {
    await writeAtomic(await resolveInside(place.boundary, place.root, name), bytes, mode);
  } catch (error) {
    const message = msg`${name} or its folder is read-only, so nothing was written. Make it writable, and try again.`;
    throw isReadOnly(error) ? new BatonError('failed', message) : error;
  }
}
