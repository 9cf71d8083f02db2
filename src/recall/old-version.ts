// Finds a deleted line in a version of its file, where it still has its item and its headings.
import { decodeLossy, encodingOf } from '../base/encoding';
import type { Project } from '../git/project';
import { realPathInRepo, type Repository } from '../git/repository';
import { inProjectWithStore } from '../git/store';
import { readBlobs } from '../git/trees';
import { readRecord, recordRef } from '../git/version-record';
import type { Revision } from '../notes/history/blame';

export interface OldLine {
  file: string;
  text: string;
  written: Revision;
  deleted: Revision;
}

export interface OldVersion {
  /** With LF line ends. */
  text: string;
  /** Where the line begins. */
  offset: number;
}

/** For each line, the last version that had it, else the first. Omits a line if both are gone, as after a rename. */
export async function readOldVersions(project: Project, lines: readonly OldLine[]): Promise<Map<OldLine, OldVersion>> {
  const { repo, root, config } = project;
  const found = new Map<OldLine, OldVersion>();
  if (!repo) return found;
  let sought = await Promise.all(
    lines.map(async (line) => {
      const file = await realPathInRepo(repo, root, line.file);
      return { line, names: (await commitsWith(repo, file, line)).map((commit) => `${commit}:${file}`) };
    }),
  );
  while ((sought = sought.filter(({ line, names }) => names.length > 0 && !found.has(line))).length > 0) {
    const nextNames = sought.flatMap(({ names }) => names.splice(0, 1));
    const blobs = await readBlobs(inProjectWithStore(repo), nextNames);
    for (const [index, { line }] of sought.entries()) {
      const stored = await decodeLossy(blobs[index] ?? Buffer.alloc(0), encodingOf(config.encoding, line.file));
      const text = stored.replace(/\r\n?/g, '\n');
      const offset = offsetOf(line.text, text);
      if (offset >= 0) found.set(line, { text, offset });
    }
  }
  return found;
}

function offsetOf(line: string, text: string): number {
  let at = text.indexOf(line);
  const isEdge = (index: number): boolean => (text[index] ?? '\n') === '\n';
  while (at >= 0 && !(isEdge(at - 1) && isEdge(at + line.length))) at = text.indexOf(line, at + 1);
  return at;
}

/** A revision in Baton's record is known only by its time. */
async function commitsWith(repo: Repository, file: string, { written, deleted }: OldLine): Promise<string[]> {
  if (written.commit !== null) return [deleted.commit === null ? 'HEAD' : `${deleted.commit}^`, written.commit];
  const versions = await readRecord(repo, [recordRef(repo, 'latest')], [file]);
  const madeAt = ({ time }: Revision): string[] =>
    versions.filter((version) => Date.parse(version.time) === Date.parse(time)).map(({ id }) => id);
  return [...madeAt(deleted).map((id) => `${id}^`), ...madeAt(written)];
}
