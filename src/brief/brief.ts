// What the next session must know: measured facts, then quoted claims, then the routine.
import path from 'node:path';
import { english, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { shortId } from '../git/history';
import type { Project } from '../git/project';
import { readArchivedLessons } from '../notes/archived-lessons';
import type { ConfiguredPlace } from '../notes/choice';
import type { Decision } from '../notes/decisions/read';
import type { Depth } from '../notes/history/read';
import { notesInUse } from '../notes/state-files';
import { takeFeature } from '../sessions/holds';
import { withLastSession, type BriefCaller } from '../status/last-session';
import { readStatus, type Status } from '../status/status';
import { taskState } from '../status/task-state';
import { workLines, type ListLimits } from '../work/work';
import { writeAdvice } from './advice';
import { measuredFacts } from './facts';
import { notesPieces } from './notes/pieces';
import { BRIEF_BYTES, packPieces, Queue, type Piece } from './pack';
import { fileSection, headingPiece, labelled, quotedPiece, safeLine } from './quote';
import { transcriptPieces } from './session';

/** Limits for the pending work. The first that fits in half of the remaining space is used. */
const WORK_LIMITS: ListLimits[] = [
  { count: 12, width: 1000 },
  { count: 12, width: 200 },
  { count: 8, width: 100 },
  { count: 4, width: 100 },
  { count: 2, width: 80 },
  { count: 1, width: 60 },
];

/** The current brief, including the last session if that did not hand off. Its reader takes the feature that it names. */
export async function readBrief(project: Project, caller: BriefCaller, depth: Depth = 'recent'): Promise<string> {
  const place: Project & ConfiguredPlace = { callers: caller.sessions, ...project, abridges: true };
  const status = await withLastSession(await readStatus(place, depth), caller);
  const { last } = status.recovery ?? {};
  const taking = { ...caller, task: status.task, ended: last?.liveness === 'ended' ? [last.id] : [] };
  return writeBrief({ ...status, assignment: await takeFeature(project, status.features?.items ?? [], taking) });
}

/** For a run, omits the routine and the next feature, since a run gives its sessions its own. */
export async function writeBrief(status: Status, reader: 'anyone' | 'run' = 'anyone'): Promise<string> {
  const measured = `# Brief: ${titleOf(status)}\n\n## Checked by Baton\n${bullets(await measuredFacts(status))}`;
  const tail = reader === 'anyone' ? `\n## Start here\n${await writeAdvice(status)}` : '';
  const head = measured + workSection(status, (BRIEF_BYTES - Buffer.byteLength(measured + tail)) / 2);
  const notes = notesPieces(status, await readArchivedLessons(status.project, status));
  const feature = reader === 'run' ? [] : featurePieces(status);
  const work =
    status.task !== undefined || status.current.next.length > 0
      ? [...notes.pieces, ...feature]
      : [...feature, ...notes.pieces];
  // What a session said after the last handoff is newer than the notes.
  const said = transcriptPieces(status);
  const current = status.recovery?.last ? [...said, ...work] : [...work, ...said];
  const pieces = [...current, ...decisionPieces(status, notes.hasDecision), ...packagePieces(status)];
  const { body, leftOut } = packPieces(pieces, BRIEF_BYTES - Buffer.byteLength(head + tail));
  return head + body + tail + leftOut;
}

function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}\n`).join('');
}

function workSection(status: Status, bytes: number): string {
  const { work, run, project } = status;
  // The reader is itself the live session, so the state is computed without sessions.
  const { state } = taskState(status, []);
  const lead = [
    ...(/^(?:waiting|blocked)/.test(state) ? [`The task’s state: ${state.replaceAll('-', ' ')}.`] : []),
    ...(run && !run.merged && project.owner === undefined
      ? [`An unattended run (${run.state}) has work on the branch ${run.plan.branch}, which is not merged.`]
      : []),
  ];
  const render = (lines: string[]): string => (lines.length > 0 ? `\n## From Baton’s journal\n${bullets(lines)}` : '');
  const fits = (text: string): boolean => Buffer.byteLength(text) <= bytes;
  const masked = (line: Text): string => maskTokens(english(line));
  const versions = WORK_LIMITS.map((room) => [...lead, ...workLines(work, room).map(masked)]);
  const whole = versions.map(render).find(fits);
  if (whole !== undefined) return whole;
  const lines = versions.at(-1) ?? [];
  const shortened = lines.map((_, cut) => render([...lines.slice(0, -cut - 1), '`baton status` lists more.']));
  return shortened.find(fits) ?? '';
}

function titleOf({ project, git, task }: Status): string {
  const name = clip(oneLine(path.basename(project.root)), 80) + (task ? `, task ${clip(oneLine(task.name), 80)}` : '');
  if (!git) return name;
  return `${name}, ${git.branch === null ? 'detached' : `branch ${clip(oneLine(git.branch), 80)}`}${git.head === null ? ', no commits yet' : ` at ${shortId(git.head)}`}`;
}

const DECISION = ['older decision', 'older decisions'] as const;

function featurePieces({ features, assignment: { next } }: Status): Piece[] {
  if (!features || !next) return [];
  const [queue, place] = [new Queue('feature'), { file: features.file, line: next.line }];
  const title = `${next.id}: ${next.title}${next.verify === null ? '' : ` (verify: ${next.verify})`}`;
  const noun = ['step of the next feature', 'steps of the next feature'] as const;
  const feature = queue.add(quotedPiece('Next feature: ', title, { place, noun: ['feature', 'features'] }));
  const stepPiece = (step: string, lead: string): Piece => queue.add(quotedPiece(lead, step, { place, noun }));
  return [fileSection(features.file, [feature, ...labelled('Its steps', next.steps, stepPiece, true)])];
}

function packagePieces({ packages }: Status): Piece[] {
  const queue = new Queue('packages');
  const pieces = packages.map(({ file, next }) =>
    queue.add(
      quotedPiece(`${safeLine(file, 120)}: `, next?.text ?? 'no step is open', { noun: ['package', 'packages'] }),
    ),
  );
  return [headingPiece('\n## Next in the packages, as written (`baton -C FOLDER brief` has more)', pieces)];
}

/** `isQuoted` identifies decisions that the brief already quotes from the notes. */
function decisionPieces(status: Status, isQuoted: (file: string, line: number) => boolean): Piece[] {
  const { decisions } = status;
  if (!decisions) return [];
  const current = decisions.newestFirst.filter(({ superseded, file, line }) => !superseded && !isQuoted(file, line));
  const queue = new Queue('decisions');
  const pieceOf = (decision: Decision, lead: string): Piece => {
    const { id, date, file, line } = decision;
    // A title that starts with punctuation may only be a remark on the id, so the id is kept.
    const title = id === null || /^[\p{L}\p{N}`]/u.test(decision.title) ? decision.title : `${id} ${decision.title}`;
    const head = date ? `${title} (${date})` : title;
    return queue.add({
      full: () => `> ${lead}${safeLine(describeDecision(head, decision), 1000)}`,
      short: () => `> ${lead}${safeLine(head, 160)}`,
      noun: DECISION,
      place: { file, line },
    });
  };
  const notes = [...notesInUse(status), ...status.sharedNotes].map(({ file }) => file);
  const sourceOf = ({ file }: Decision): string => (notes.includes(file) ? file : decisions.file);
  return [...new Set(current.map(sourceOf))].map((source) => {
    const own = current.filter((decision) => sourceOf(decision) === source);
    const lead = notes.includes(source) ? 'Also from' : 'From';
    return fileSection(source, labelled('Decisions, newest first', own, pieceOf), lead);
  });
}

function describeDecision(head: string, { reason, rejected, constraints }: Decision): string {
  const sentence = (label: string, values: readonly string[]): string[] =>
    values.length > 0 ? [`${label}${values.join('; ').replace(/[.。]$/, '')}.`] : [];
  // The constraint comes before the alternatives, because it matters more if the line is clipped.
  const rest = [
    ...sentence('Reason: ', reason ? [clip(maskTokens(reason), 320)] : []),
    ...sentence('Constraint: ', constraints),
    ...sentence('Rejected: ', rejected),
  ];
  return rest.length > 0 ? `${head}. ${rest.join(' ')}` : head;
}
