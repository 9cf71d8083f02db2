// Decodes old versions of the feature list. The list may have been converted since, and its `encoding` setting changed.
// A version that did not decode would have no entries, and so would hide a change made together with the conversion.
import { isDeepStrictEqual } from 'node:util';
import { CONFIG_FILE, parseSettings } from '../../base/config';
import { actualEncoding, decodeLossy, decodeText, encodingOf, type EncodingSetting } from '../../base/encoding';
import { collectProblem } from '../../base/errors';
import { listVersions, readVersions, withBlobs } from '../../git/file-versions';
import type { Project } from '../../git/project';
import { fromProject, type Repository } from '../../git/repository';
import { editGuardRecord, readGuardRecord } from './record';

/** Returns undefined if the bytes are not valid in any encoding that the project has given to the list. */
export type ListDecoder = (bytes: Buffer) => Promise<string | undefined>;

/** `names` are the names that the setting may use for the list. */
export function listDecoder({ config }: Project, repo: Repository, names: readonly string[]): ListDecoder {
  let earlier: Promise<EncodingSetting[]> | undefined;
  const decode = async (bytes: Buffer, settings: (EncodingSetting | undefined)[]): Promise<string | undefined> => {
    for (const encoding of new Set(settings.map((setting) => encodingOf(setting, ...names)))) {
      const decoded = await decodeText(bytes, actualEncoding(bytes, encoding));
      if (decoded) return decoded.text;
    }
    return undefined;
  };
  return async (bytes) =>
    (await decode(bytes, [config.encoding, 'utf-8'])) ?? decode(bytes, await (earlier ??= earlierSettings(repo)));
}

/** Git never sees a local or private config, so each setting is also kept in the guard's record. */
export async function rememberEncoding({ config: { encoding } }: Project, repo: Repository): Promise<void> {
  if (encoding === undefined || isDeepStrictEqual((await readGuardRecord(repo)).encodings[0], encoding)) return;
  await editGuardRecord(repo, (record) => {
    record.encodings = [encoding, ...record.encodings.filter((old) => !isDeepStrictEqual(old, encoding))];
  });
}

/** The remembered settings and then the committed ones, each newest first. */
async function earlierSettings(repo: Repository): Promise<EncodingSetting[]> {
  const options = { cwd: repo.top };
  const versions = await listVersions(options, ['--ignore-missing', 'HEAD'], fromProject(repo, CONFIG_FILE), Infinity);
  const settings = [...(await readGuardRecord(repo)).encodings];
  for await (const [, bytes] of readVersions(options, await withBlobs(options, versions))) {
    const committed = await collectProblem([], async () => parseSettings(CONFIG_FILE, await decodeLossy(bytes)));
    if (committed?.encoding) settings.push(committed.encoding);
  }
  return settings;
}
