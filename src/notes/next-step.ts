// A glance at notes that are not the caller's own. It reads no history, so it starts no git.
import path from 'node:path';
import { collectProblem } from '../base/errors';
import { stampOf } from '../base/stamp';
import { readStateText, type ProjectLocation } from '../base/text-file';
import { shortHash } from '../git/repository';
import { memoize, type CachePlace } from './cache';
import type { Current } from './progress/current';
import type { Item } from './progress/item';
import { currentAmong, readProgress } from './progress/read';

/** A shorter text is as fast to parse as its cache is to read. */
const LONG_TEXT = 32 * 1024;

/** The first next step, else the work in progress. Null if there is none, or the notes cannot be read. */
export async function readNextStep(
  place: ProjectLocation & CachePlace,
  files: readonly string[],
): Promise<Pick<Item, 'text' | 'line' | 'file'> | null> {
  const stamp = await stampOf(files.map((file) => path.join(place.root, file)));
  return memoize(place, `next-${shortHash(files.join())}`, stamp, async () => {
    const texts = await Promise.all(
      files.map(async (file) => (await collectProblem([], () => readStateText(place, file)))?.text ?? ''),
    );
    const read = (): Promise<Current> =>
      Promise.resolve(currentAmong(files.map((file, index) => readProgress(file, texts[index] ?? ''))));
    const { doing = [], next = [] } = (await collectProblem([], read)) ?? {};
    const [step] = [...next, ...doing];
    const value = step ? { text: step.text, line: step.line, file: step.file } : null;
    return { value, wasCostly: texts.join('').length > LONG_TEXT };
  });
}
