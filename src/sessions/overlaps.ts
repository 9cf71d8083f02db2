// Finds the files that two live sessions of one checkout are both editing.
import path from 'node:path';
import { agentById } from '../adapters/registry';
import { groupBy } from '../base/aggregate';
import { withLock } from '../base/lock';
import { listSome, msg, type Text } from '../base/message';
import { readDigest } from '../context/digest';
import { LIVE_MS, sessionName, type Session } from '../context/session';
import { unlessUnreadable } from '../context/session-finder';
import { hasWritableData, type Project } from '../git/project';
import { readJournal, tryAppendEvent, type Journal } from '../journal/journal';
import { withoutStateFiles, type StateFiles } from '../notes/state-files';
import { hasEnded } from './handed-off';

/** Enough for the last half hour of a busy session. */
const TAIL_BYTES = 4 * 1024 * 1024;

export interface Overlap {
  file: string;
  sessions: [Session, Session];
}

interface Editor {
  session: Session;
  /** The files that it has edited lately, and not handed off. */
  edits: Set<string>;
  began: number;
}

/** Only edit tools name their files, so an edit through a shell is not seen. */
export async function findOverlaps(
  project: Project,
  state: StateFiles,
  journal: Journal | undefined,
  sessions: readonly Session[],
): Promise<Overlap[]> {
  const live: Session[] = [];
  for (const session of sessions) if (!(await hasEnded(session, journal))) live.push(session);
  if (live.length < 2) return [];
  const editors = await Promise.all(live.map((session) => unlessUnreadable(readEditor(project, session, journal))));
  const known = editors.filter((editor) => editor !== undefined).sort((a, b) => a.began - b.began);
  return known.flatMap((earlier, index) =>
    known
      .slice(index + 1)
      // A session that has been silent since the other began was replaced by it.
      .filter((later) => Date.parse(earlier.session.lastActive) > later.began)
      .flatMap((later) =>
        withoutStateFiles(state, earlier.edits)
          .filter((file) => later.edits.has(file))
          .map((file): Overlap => ({ file, sessions: [earlier.session, later.session] })),
      ),
  );
}

async function readEditor({ root }: Project, session: Session, journal: Journal | undefined): Promise<Editor> {
  const { transcript } = agentById(session.agent).sessions;
  const { edits } = await readDigest(session, root, { bytes: TAIL_BYTES });
  const since = Math.max(Date.now() - LIVE_MS, Date.parse(journal?.latest('handoff', session.id)?.time ?? '') || 0);
  const recent = edits.filter(({ time }) => time > since).map(({ file }) => file);
  return {
    session,
    edits: new Set(recent),
    began: (await transcript.findFirst(session.transcript, TAIL_BYTES, ({ time }) => time)) ?? 0,
  };
}

/** The overlaps of which the user has not been told, by a hook or by the editor. They count as told from now on. */
export async function takeOverlaps(project: Project, overlaps: readonly Overlap[]): Promise<Overlap[]> {
  if (overlaps.length === 0 || !(await hasWritableData(project))) return [];
  return withLock(path.join(project.dataDir, 'overlaps.lock'), async () => {
    const journal = await readJournal(project);
    const fresh: Overlap[] = [];
    for (const overlap of overlaps) {
      const key = [...overlap.sessions.map(({ id }) => id).sort(), overlap.file].join(' ');
      if (!journal.latest('overlap', key) && (await tryAppendEvent(project, 'overlap', {}, key))) fresh.push(overlap);
    }
    return fresh;
  });
}

/** One message for each pair of sessions. */
export function describeOverlaps(overlaps: readonly Overlap[]): Text[] {
  return [...groupBy(overlaps, ({ sessions }) => sessions.map(({ id }) => id).join()).values()].flatMap((pair) => {
    const [one = '', other = ''] = pair[0]?.sessions.map(sessionName) ?? [];
    const files = listSome(
      pair.map(({ file }) => file),
      3,
    );
    return msg`${one} and ${other} are both editing ${files}. Give each a worktree of its own, or let one finish first.`;
  });
}
