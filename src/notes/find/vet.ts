// Tells by their content which of the guessed files are notes.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { stampOf } from '../../base/stamp';
import type { ConfiguredPlace, Found } from '../choice';
import { descendants } from '../outline/node';
import type { ParsedNotes } from '../progress/item';
import { tracksWork, type UndatedNotes } from '../readers';
import { isManual, isSitePage } from '../unrelated';
import type { SectionKind } from '../vocabulary';
import { memoize } from './memo';
import type { Candidate } from './search';

/** Less text is parsed in about the time that its cache would be read in. */
const MUCH_TEXT = 8 * 1024;
const WORK_SECTIONS: readonly SectionKind[] = ['state', 'done', 'doing', 'next', 'issues'];

/** `read` is called only if one of the files has changed since the last time. */
export async function notesAmong(
  place: ConfiguredPlace,
  guesses: readonly Candidate[],
  read: (file: string) => Promise<Found<UndatedNotes>>,
): Promise<Candidate[]> {
  if (guesses.length === 0) return [];
  const paths = guesses.map(({ file }) => path.join(place.root, file));
  const stamp = `${JSON.stringify([guesses, place.config.encoding])} ${await stampOf(paths)}`;
  return memoize(place, 'notes', stamp, async () => {
    const verdicts = await Promise.all(guesses.map(async (guess) => isNotes(guess, await read(guess.file))));
    const sizes = await Promise.all(paths.map(async (file) => (await stat(file).catch(() => undefined))?.size ?? 0));
    return {
      value: guesses.filter((_, index) => verdicts[index]),
      wasCostly: guesses.length > 1 && sizes.reduce((sum, size) => sum + size) > MUCH_TEXT,
    };
  });
}

function isNotes({ needs, isNamed }: Candidate, { content, problems }: Found<UndatedNotes>): boolean {
  const notes = content?.value?.parsed;
  // Under a name that notes often have, an unknown encoding and a merge conflict are worth reporting. A link that leads
  // elsewhere is just not this project's notes.
  if (needs === 'some-work' && problems.some(({ code }) => code === 'encoding')) return true;
  if (!notes) return needs === 'text' && problems.some(({ line }) => line !== null);
  const { outline, log } = notes;
  if (!isNamed && isSitePage(outline)) return false;
  const hasWork = tracksWork(notes);
  if (needs === 'text') return hasWork || descendants(outline.root).some(({ type }) => type !== 'heading');
  if (isManual(outline)) return false;
  // A page about status has that word as its title.
  const groups = notes.groups.filter(({ kind, node }) => kind !== 'state' || node.rank !== 1);
  // Many a guide ends in "Next steps", and has no other sign of notes.
  const sections = new Set(groups.map(({ kind }) => kind).filter((kind) => WORK_SECTIONS.includes(kind)));
  const hasShape = sections.size > 1 || log.entries.length > 1;
  const share = shareOfWork({ ...notes, groups });
  if (needs === 'some-work') return hasShape || share > 1 / 3 || /\b20\d\d-\d\d-\d\d\b/.test(outline.lines.join('\n'));
  return hasWork && share > 1 / 2 && (hasShape || needs === 'mostly-work');
}

/** How much of the text is entries of a log, sections about the work, or task lists. */
function shareOfWork({ outline: { root, lines }, groups, log }: ParsedNotes): number {
  const isWork = new Uint8Array(lines.length);
  const sections = groups
    .filter(({ kind }) => [...WORK_SECTIONS, 'goal', 'lessons'].includes(kind))
    .map(({ node }) => node);
  const tasks = descendants(root).filter(({ box }) => box !== undefined);
  for (const { first, end } of [...sections, ...tasks]) isWork.fill(1, first, end + 1);
  for (const { node, end } of log.entries) isWork.fill(1, node.first, end + 1);
  const body = lines.flatMap((line, index) => (line.trim() === '' || line.startsWith('#') ? [] : [isWork[index]]));
  return body.filter(Boolean).length / (body.length || 1);
}
