// Plays a file's versions from the oldest to the newest, through branches and merges.
import { decode, decodeLossy, type Encoding } from '../../base/encoding';
import { linesOf } from '../../base/text';
import { readVersions, type StoredVersion } from '../../git/file-versions';
import type { GitOptions } from '../../git/run';
import { blameNext, goneFrom, hasWordsBy, type Blame, type DeletedLine, type Revision } from './blame';

/** The newest committed version of a file, and how it came about. */
export interface History extends Blame {
  /** Oldest first. */
  revisions: Revision[];
  /** If not, the first revision stands for all that came before it. */
  isWhole: boolean;
}

export interface Replayed extends History {
  /** The commit of its newest version. */
  tip: string;
  /** Undefined unless they were asked for. */
  deleted: DeletedLine[] | undefined;
}

export interface Source {
  options: GitOptions;
  ref: string;
  path: string;
  /** Its commits are Baton's own, which mean nothing in the project. */
  isRecord: boolean;
  encoding: Encoding;
}

/** `versions` are newest first. A parent that is not among them is `start`. */
export async function replay(source: Source, versions: readonly StoredVersion[], start: Replayed): Promise<Replayed> {
  const ordered = oldestFirst(versions);
  const lastUse = new Map(ordered.flatMap((version) => version.parents.map((id) => [id, version] as const)));
  const blames = new Map<string, Blame & { latest: number }>();
  const base = { ...start, latest: start.revisions.length - 1 };
  const [revisions, deleted] = [[...start.revisions], start.deleted && [...start.deleted]];
  let blame: Blame = start;
  for await (const [version, bytes] of readVersions(source.options, ordered)) {
    const revision = { commit: source.isRecord ? null : version.commit, time: version.time };
    const parents = version.parents.map((id) => blames.get(id) ?? base);
    blame = blameNext(parents, await readableLines(bytes, source.encoding), revisions.length);
    // What a merge leaves out was deleted on one of its branches, and has been listed there.
    if (deleted && parents[0] && parents.length === 1) {
      for (const line of deletedLines(parents[0], blame, revisions, revision)) deleted.push(line);
    }
    let latest = Math.max(-1, ...parents.map((parent) => parent.latest));
    if (hasWordsBy(blame, revisions.length)) {
      latest =
        revisions.push(latest >= 0 && latest < revisions.length - 1 ? { ...revision, follows: latest } : revision) - 1;
    }
    blames.set(version.commit, { ...blame, latest });
    for (const id of version.parents) if (lastUse.get(id) === version) blames.delete(id);
  }
  return { ...start, ...blame, revisions, deleted, tip: versions[0]?.commit ?? start.tip };
}

/** The file may have been converted since. A line that does not decode is blank, so the others keep their age. */
async function readableLines(bytes: Buffer, encoding: Encoding): Promise<string[]> {
  const text = await decodeLossy(bytes, encoding);
  const isValid = !text.includes('\ufffd') || (await decode(bytes, encoding)) !== undefined;
  return isValid ? linesOf(text) : linesOf(text).map((line) => (line.includes('\ufffd') ? '' : line));
}

export function deletedLines(
  before: Blame,
  after: Pick<Blame, 'lines'>,
  revisions: readonly Revision[],
  deleted: Revision,
): DeletedLine[] {
  return goneFrom(before, after.lines).map((at) => ({
    text: before.lines[at] ?? '',
    written: revisions[before.origins[at] ?? 0] ?? deleted,
    deleted,
  }));
}

/** Parents come before their children, and otherwise time decides. */
function oldestFirst(versions: readonly StoredVersion[]): StoredVersion[] {
  const byId = new Map(versions.map((version) => [version.commit, version]));
  const times = new Map<StoredVersion, number>();
  const pending = versions.slice(0, 1);
  for (let version = pending.at(-1); version; version = pending.at(-1)) {
    const parents = version.parents.flatMap((id) => byId.get(id) ?? []);
    const unseen = parents.find((parent) => !times.has(parent));
    if (unseen) pending.push(unseen);
    else {
      times.set(version, Math.max(Date.parse(version.time), ...parents.map((parent) => times.get(parent) ?? 0)));
      pending.pop();
    }
  }
  return [...times].sort(([, a], [, b]) => a - b).map(([version]) => version);
}
