// What the next session must know: measured facts, then quoted claims, then the routine.
import path from 'node:path';
import { maskTokens } from '../../base/secrets';
import { clip, oneLine } from '../../base/text';
import { shortId } from '../../git/history';
import type { Project } from '../../git/project';
import { readArchivedLessons } from '../../notes/archived-lessons';
import type { ConfiguredPlace } from '../../notes/choice';
import type { Depth } from '../../notes/history/read';
import { workLines, type Room } from '../../work/describe';
import { withLastSession, type Asker } from '../last-session';
import { readStatus, type Status } from '../status';
import { taskState } from '../task-state';
import { advice } from './advice';
import { measuredFacts } from './facts';
import { notesPieces } from './notes/pieces';
import { pack } from './pack';
import { decisionPieces, featurePieces } from './parts';
import { transcriptPieces } from './session';
import { BRIEF_BYTES } from './shares';

/** Work that waits gets the first of these with which it fills at most half of the space that is left. */
const ROOMS: Room[] = [
  { count: 12, width: 1000 },
  { count: 12, width: 200 },
  { count: 8, width: 100 },
  { count: 4, width: 100 },
  { count: 2, width: 80 },
  { count: 1, width: 60 },
];

/** The brief as it is now, with the last session recovered. */
export async function readBrief(project: Project, asker: Asker, depth: Depth = 'recent'): Promise<string> {
  const place: Project & ConfiguredPlace = { ...project, abridges: true };
  return writeBrief(await withLastSession(await readStatus(place, depth), asker));
}

/** A run gives its sessions a routine of its own, and a feature that need not be the list's next. */
export async function writeBrief(status: Status, reader: 'anyone' | 'run' = 'anyone'): Promise<string> {
  const measured = `# Brief: ${titleOf(status)}\n\n## Checked by Baton\n${bullets(await measuredFacts(status))}`;
  const tail = reader === 'anyone' ? `\n## Start here\n${await advice(status)}` : '';
  const head = measured + workSection(status, (BRIEF_BYTES - Buffer.byteLength(measured + tail)) / 2);
  const notes = notesPieces(status, await readArchivedLessons(status.project, status));
  const feature = reader === 'run' ? [] : featurePieces(status);
  const work = status.current.next.length > 0 ? [...notes.pieces, ...feature] : [...feature, ...notes.pieces];
  // What a session said after the last handoff is newer than the notes.
  const said = transcriptPieces(status);
  const current = status.recovery?.last ? [...said, ...work] : [...work, ...said];
  const pieces = [...current, ...decisionPieces(status, notes.hasDecision)];
  const { body, leftOut } = pack(pieces, BRIEF_BYTES - Buffer.byteLength(head + tail));
  return head + body + tail + leftOut;
}

function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}\n`).join('');
}

function workSection(status: Status, bytes: number): string {
  const { work, run, project } = status;
  // The session that reads this is the one at work, so only a state that holds without it is worth saying.
  const { state } = taskState(status, []);
  const lead = [
    ...(/^(?:waiting|blocked)/.test(state) ? [`The task’s state: ${state.replaceAll('-', ' ')}.`] : []),
    ...(run && !run.merged && project.owner === undefined
      ? [`An unattended run (${run.state}) has work on the branch ${run.plan.branch}, which is not merged.`]
      : []),
  ];
  const render = (lines: string[]): string => (lines.length > 0 ? `\n## From Baton’s journal\n${bullets(lines)}` : '');
  const fits = (text: string): boolean => Buffer.byteLength(text) <= bytes;
  const versions = ROOMS.map((room) => [...lead, ...workLines(work, room).map(maskTokens)]);
  const whole = versions.map(render).find(fits);
  if (whole !== undefined) return whole;
  const lines = versions.at(-1) ?? [];
  const shortened = lines.map((_, cut) => render([...lines.slice(0, -cut - 1), '`baton status` lists more.']));
  return shortened.find(fits) ?? '';
}

function titleOf({ project, git }: Status): string {
  const name = clip(oneLine(path.basename(project.root)), 80);
  if (!git) return name;
  return `${name}, ${git.branch === null ? 'detached' : `branch ${clip(oneLine(git.branch), 80)}`}${git.head === null ? ', no commits yet' : ` at ${shortId(git.head)}`}`;
}
