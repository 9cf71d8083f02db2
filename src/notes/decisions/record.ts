// Records a decision, and marks the one that it replaces.
import type { StateKind } from '../../base/config';
import { BatonError } from '../../base/errors';
import { msg } from '../../base/message';
import { maskTokens } from '../../base/secrets';
import { splitLines } from '../../base/text';
import { readStateText, writeStateText } from '../../base/text-file';
import type { Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import { tryAppendEvent } from '../../journal/journal';
import { matchKey, plainText } from '../outline/inline';
import { readProgress, type Progress } from '../progress/read';
import type { StateFiles } from '../state-files';
import { currentTask } from '../task/current';
import { DEFAULT_TASK, nameOfTask } from '../task/files';
import { editStateFile, type Written } from '../write';
import { appendDecision, type NewDecision } from './append';
import { decisionNamed } from './named';
import { decisionsInNotes, readDecisions, type Decision, type DecisionLog } from './read';
import { markSuperseded } from './supersede';

/** The decision log, or the project's notes if they have a decisions section and there is no log. */
export function decisionTarget({ sources, projectNotes: { progress } }: StateFiles): StateKind {
  const isKeptInNotes =
    sources.decisions.file === undefined &&
    progress?.groups.some(({ kind, entry }) => kind === 'decisions' && !entry) === true &&
    sectionDecisions(progress).items.length > 0;
  return isKeptInNotes ? 'progress' : 'decisions';
}

function sectionDecisions(progress: Progress): DecisionLog {
  const groups = progress.groups.filter(({ entry, node }) => !entry && !node.field?.value);
  return { file: progress.file, outline: progress.outline, items: decisionsInNotes({ ...progress, groups }) };
}

export interface RecordedDecision extends Written {
  /** The entry's id or number in the log, else its position from 1. */
  id: string;
  line: number;
  superseded: Decision | undefined;
}

/** `supersedes` is the id or title of an earlier decision. */
export async function recordDecision(
  project: Project,
  decision: NewDecision & { supersedes?: string },
): Promise<RecordedDecision> {
  if (!decision.title.trim() || !decision.why.trim()) {
    throw new BatonError(
      'usage',
      msg`A decision needs a title and a reason. The reason is what keeps the next session from reversing it.`,
    );
  }
  const filled = (values: readonly string[] = []): string[] => values.filter((value) => value.trim()).map(maskTokens);
  const complete = {
    title: maskTokens(decision.title),
    why: maskTokens(decision.why),
    rejected: filled(decision.rejected),
    constraints: filled(decision.constraints),
  };
  let result: Omit<RecordedDecision, keyof Written> = { id: '', line: 1, superseded: undefined };
  const written = await editStateFile({ ...project, task: DEFAULT_TASK }, decisionTarget, async (text, name, state) => {
    const isInNotes = decisionTarget(state) === 'progress';
    const read = (source: string): DecisionLog =>
      isInNotes ? sectionDecisions(readProgress(name, source)) : readDecisions(name, source);
    const old = decision.supersedes === undefined ? undefined : decisionNamed(state, read(text), decision.supersedes);
    const added = appendDecision(text, read, complete);
    const successor = read(added.text).items.find(({ line }) => line === added.line)?.id ?? complete.title;
    result = { id: added.id, line: added.line, superseded: old };
    if (old && old.file !== name) await markInNotes(project, state, old, successor);
    if (old?.file !== name) return added.text;
    // Each of the two edits moves the lines below it.
    const growth = (from: string, to: string): number => splitLines(to).length - splitLines(from).length;
    const line = old.line + (old.line < added.line ? 0 : growth(text, added.text));
    const marked = markSuperseded(added.text, isInNotes ? inNotes(name) : read, line, successor);
    if (line < added.line) result.line += growth(added.text, marked);
    return marked;
  });
  const task = await currentTask(project);
  await tryAppendEvent(project, 'decision', { task: nameOfTask(task) }, decisionKey(plainText(complete.title)));
  return { ...written, ...result };
}

export function decisionKey(title: string): string {
  return shortHash(matchKey(title));
}

function inNotes(file: string): (text: string) => DecisionLog {
  return (text) => {
    const progress = readProgress(file, text);
    return { file, outline: progress.outline, items: decisionsInNotes(progress) };
  };
}

async function markInNotes(project: Project, state: StateFiles, old: Decision, successor: string): Promise<void> {
  const isOwn = [state.projectNotes, ...state.tasks].some(({ file }) => file === old.file);
  const file = isOwn ? await readStateText(project, old.file) : undefined;
  if (!file) {
    throw new BatonError(
      'usage',
      msg`That decision is in ${old.file}, which Baton only reads, so nothing was changed. Mark it there.`,
    );
  }
  await writeStateText(project, old.file, file, markSuperseded(file.text, inNotes(old.file), old.line, successor));
}
