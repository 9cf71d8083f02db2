// What git runs to merge a state file.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { readConfig, STATE_KINDS, type Config } from '../../base/config';
import { encodeText, encodingOf } from '../../base/encoding';
import { FileError } from '../../base/errors';
import { msg } from '../../base/message';
import { realName, relativeName } from '../../base/paths';
import { decodeFile, type TextFile } from '../../base/text-file';
import { usualNames } from '../file-names';
import { findRootInRepository } from '../find-root';
import { markersOf, mergeStateFile, type MergeKind, type MergeResult } from './merge';
import { newerSide } from './newer-side';
import { changedSide, mapVersions, type Versions } from './versions';

/**
 * Merges into `paths.ours`. `name` is the file's path from `top`. Nothing is written if this throws. Git is in the middle
 * of a merge, so the project is not opened.
 */
export async function runMergeDriver(
  top: string,
  name: string,
  paths: Versions<string>,
  markerSize: number,
): Promise<MergeResult> {
  const root = await findRootInRepository(path.dirname(path.join(top, name)));
  const config = await readConfig({ root, boundary: top });
  const file = relativeName(root, path.join(top, name));
  const read = async (version: string): Promise<TextFile> =>
    decodeFile(name, await readFile(path.resolve(top, version)), encodingOf(config.encoding, file));
  const [base, ours, theirs] = await Promise.all([read(paths.base), read(paths.ours), read(paths.theirs)]);
  const files = { base, ours, theirs };
  const texts = mapVersions(files, ({ text }) => text);
  const kind = await kindOf(root, file, config.files);
  const newer = kind === 'progress' ? await newerSide(top, name, texts) : undefined;
  const result = mergeStateFile(name, kind, texts, { newer, markers: markersOf(markerSize) });
  const format =
    files[changedSide(mapVersions(files, ({ encoding, hasBom }) => `${encoding} ${String(hasBom)}`)) ?? 'ours'];
  const bytes = await encodeText({ ...format, text: result.text });
  if ((await decodeFile(name, bytes, encodingOf(config.encoding, file))).text !== result.text) {
    throw new FileError(name, null, msg`${format.encoding.toUpperCase()} cannot store the merged text.`);
  }
  await writeAtomic(path.resolve(top, paths.ours), bytes);
  return result;
}

async function kindOf(root: string, file: string, configured: Config['files'] = {}): Promise<MergeKind> {
  for (const kind of STATE_KINDS) {
    const names = [configured[kind] ?? [], usualNames(kind)].flat();
    const real = await Promise.all(names.map((name) => realName(root, name.replaceAll('\\', '/'))));
    if (real.some((name) => name.toLowerCase() === file.toLowerCase())) return kind;
  }
  if (/\.jsonc?$/i.test(file)) return 'features';
  return path.posix.parse(file).name.endsWith('-archive') ? 'archive' : 'progress';
}
