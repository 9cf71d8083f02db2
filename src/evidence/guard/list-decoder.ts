// Decodes old versions of the feature list. The `encoding` setting describes today's file, which may have been converted
// since. An old version that did not decode would have no entries, and so would hide a change made with the conversion.
import { isAscii } from 'node:buffer';
import path from 'node:path';
import { parseSettings } from '../../base/config';
import { CONFIG_FILE } from '../../base/config-defaults';
import {
  actualEncoding,
  decodeLossy,
  decodeText,
  encodingOf,
  ENCODINGS,
  encodingsByPath,
  type Encoding,
} from '../../base/encoding';
import { collectProblem } from '../../base/errors';
import { stampSync } from '../../base/stamp';
import { readStateText } from '../../base/text-file';
import { listVersions, readVersions, withBlobs } from '../../git/file-versions';
import type { Project } from '../../git/project';
import { cachedQuery } from '../../git/query-cache';
import { refStamp } from '../../git/refs';
import { fromProject, type Repository } from '../../git/repository';
import { usualNames } from '../../notes/file-names';

/** Returns undefined if the version's encoding is unknown. */
export type ListDecoder = (bytes: Buffer) => Promise<string | undefined>;

const NON_ASCII_WORDS = /[^\0-\x7f]+/g;

/** The encoding that the setting gives to the list. A deleted list gets that of the usual names. */
export function listEncoding({ config }: Project, file: string | undefined): Encoding {
  return encodingOf(config.encoding, ...(file === undefined ? usualNames('features') : [file]));
}

/**
 * An encoding is right if it gives a word that today's list has. If none does, the encodings that the project has named
 * are tried: today's, UTF-8, and those of its committed configs.
 */
export function listDecoder(project: Project, repo: Repository, file: string | undefined): ListDecoder {
  const configured = listEncoding(project, file);
  const isFamiliar = async (text: string): Promise<boolean> => {
    const known = await wordsOf(project, repo, file);
    for (const [word] of text.matchAll(NON_ASCII_WORDS)) if (known.has(word)) return true;
    return false;
  };
  return async (bytes) =>
    isAscii(bytes)
      ? bytes.toString()
      : ((await decodeFirst(bytes, [configured, ...ENCODINGS], isFamiliar)) ??
        (await decodeFirst(bytes, [actualEncoding(bytes, configured), 'utf-8'])) ??
        decodeFirst(
          bytes,
          await cachedQuery(repo, 'encodings', refStamp(repo, 'HEAD'), () => committedEncodings(repo)),
        ));
}

async function decodeFirst(
  bytes: Buffer,
  encodings: readonly Encoding[],
  accepts?: (text: string) => Promise<boolean>,
): Promise<string | undefined> {
  for (const encoding of new Set(encodings)) {
    const text = (await decodeText(bytes, encoding))?.text;
    if (text !== undefined && (!accepts || (await accepts(text)))) return text;
  }
  return undefined;
}

async function wordsOf(project: Project, repo: Repository, file: string | undefined): Promise<Set<string>> {
  if (file === undefined) return new Set();
  return cachedQuery(repo, `words ${file}`, stampSync([path.resolve(project.root, file)]), async () => {
    const list = await collectProblem([], () => readStateText(project, file));
    return new Set(list?.text.match(NON_ASCII_WORDS));
  });
}

/** Newest first, but windows-1252 last, because any bytes are valid in it. */
async function committedEncodings(repo: Repository): Promise<Encoding[]> {
  const options = { cwd: repo.top };
  const versions = await listVersions(options, ['--ignore-missing', 'HEAD'], fromProject(repo, CONFIG_FILE), Infinity);
  const encodings: Encoding[] = [];
  for await (const [, bytes] of readVersions(options, await withBlobs(options, versions))) {
    const settings = await collectProblem([], async () => parseSettings(CONFIG_FILE, await decodeLossy(bytes)));
    encodings.push(...Object.values(encodingsByPath(settings?.encoding)));
  }
  return encodings.sort((a, b) => Number(a === 'windows-1252') - Number(b === 'windows-1252'));
}
