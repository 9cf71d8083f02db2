// Agents paraphrase, so a step that they report as done would stay open. They are asked, once for each step.
import { BatonError } from '../../base/errors';
import { clip, oneLine } from '../../base/text';
import type { Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import { readNotes } from '../../handoff/prepare';
import { appendEvent, readJournal } from '../../journal/journal';
import { editNotes, withStepsNamed, type Note } from '../../notes/progress/edit';
import { matchSame, numberOf, OPEN_KINDS, resembling } from '../../notes/progress/match';
import { readAmong } from '../../notes/progress/read';
import { readStateFiles } from '../../notes/state-files';

/** It throws the question, so that nothing is written. The same call goes through when it is made again. */
export async function askAboutResembling(
  project: Project,
  session: string | null | undefined,
  note: Note,
): Promise<void> {
  if (!note.done?.length) return;
  const state = await readStateFiles(project);
  const { file, text, around } = await readNotes(project, state);
  const progress = { ...readAmong(file, text, around), ...state.current };
  // A step that the same call finishes, drops, replaces or gives again is settled.
  const after = readAmong(file, editNotes(file, text, withStepsNamed(note, state.current), around).text, around);
  const open = new Set(OPEN_KINDS.flatMap((kind) => after[kind]).map((item) => item.text));
  const restated = [...(note.doing ?? []), ...(note.next ?? [])].flatMap((said) =>
    matchSame(progress, OPEN_KINDS, said),
  );
  const journal = await readJournal(project);
  const doubts = note.done.flatMap((done) => {
    const [step] = resembling(progress, done);
    if (!step || !open.has(step.text) || restated.includes(step)) return [];
    const key = `${session ?? ''} ${shortHash(step.text)}`;
    return journal.latest('reminder', key) ? [] : [{ done, step, key }];
  });
  if (doubts.length === 0) return;
  // A question that cannot be recorded would be asked for ever.
  try {
    for (const { key } of doubts) await appendEvent(project, 'reminder', {}, key);
  } catch (error) {
    if (error instanceof BatonError) return;
    throw error;
  }
  const lines = doubts.map(
    ({ done, step }) =>
      `“${clip(oneLine(done), 200)}” resembles open step ${numberOf(progress, step)}: ${clip(step.text, 200)}`,
  );
  throw new BatonError(
    'usage',
    'Nothing was written yet. If such a step is finished, call again with its number in `done`. If it is still open, repeat this call as it is.',
    lines.join('\n'),
  );
}
