// Reads one candidate for a state file. Each reader gives undefined if the file is absent, or holds something else.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { Config } from '../base/config';
import { FileError, type Problem } from '../base/errors';
import { readTextFile, type Place } from '../base/text-file';
import { refuseConflicts } from './conflicts';
import { putsDayFirst } from './dates';
import { readAdrFolder } from './decisions/adr';
import { runsNewestFirst } from './decisions/append';
import { plainDecision, readDecisions, type Decision } from './decisions/read';
import type { Feature } from './features/feature';
import { ownerOf, readSpecKit, readTaskmaster } from './features/other-tools';
import { parseFeatures } from './features/read';
import { readHistory, type Depth, type HistoryPlace } from './history/read';
import { parseOnce } from './parse-cache';
import { readProgress, type Progress } from './progress/read';
import { isData, isManual, mentionsFeatures } from './unrelated';

export type ConfiguredPlace = HistoryPlace & { config: Config };

export interface Content<T> {
  value: T;
  /** It holds no more than a template would. */
  isEmpty: boolean;
  /** The tool that owns the file, which Baton therefore only reads. */
  owner?: string;
}

/** It adds warnings to `problems`, and throws a `FileError` for a file that cannot be read. */
export type Reader<T> = (place: ConfiguredPlace, file: string, problems: Problem[]) => Promise<Content<T> | undefined>;

/** In file order. */
export interface DecisionList {
  items: Decision[];
  newestFirst: boolean;
}

export async function readProgressFile(
  place: ConfiguredPlace,
  file: string,
  problems: Problem[],
  depth: Depth,
): Promise<Content<Progress> | undefined> {
  const text = await readText(place, file, problems);
  if (text === undefined) return undefined;
  const value = readProgress(file, text, await readHistory(place, file, depth));
  const { passedOver, newest } = value.log;
  if (passedOver && newest) {
    const message = `This entry stands at the newest end, but by its date or number the one at line ${newest.node.first + 1} is newer, and history cannot tell. Baton goes by that one.`;
    problems.push({ file, line: passedOver.node.first + 1, severity: 'warning', message });
  }
  const tracksWork = [value.done, value.doing, value.next, value.issues, value.log.entries].some(
    ({ length }) => length > 0,
  );
  if (!place.config.files.progress && !tracksWork && (isManual(value.outline) || isData(text))) return undefined;
  return { value, isEmpty: !tracksWork && value.unsorted.length + value.goal.length === 0 };
}

export const readDecisionFile: Reader<DecisionList> = async (place, file, problems) => {
  if ((await stat(path.resolve(place.root, file)).catch(() => undefined))?.isDirectory()) {
    const items = await readAdrFolder(place, file, problems);
    return items && { value: { items, newestFirst: false }, isEmpty: false, owner: 'your ADR tool' };
  }
  const text = await readText(place, file, problems);
  if (text === undefined) return undefined;
  const { value, isUnrelated, unclear } = await parseOnce(place, `decisions:${file}`, text, () => parseLog(file, text));
  if (isUnrelated && !place.config.files.decisions) return undefined;
  if (unclear) {
    const message = `This date could have the day or the month first; it was read as ${unclear.date ?? ''}. Write dates as YYYY-MM-DD to be sure.`;
    problems.push({ file, line: unclear.line, severity: 'warning', message });
  }
  return { value, isEmpty: value.items.length === 0 };
};

function parseLog(file: string, text: string): { value: DecisionList; isUnrelated: boolean; unclear?: Decision } {
  const { items, outline } = readDecisions(file, text);
  const unclear = putsDayFirst(text) === undefined ? items.find(({ dateIsAmbiguous }) => dateIsAmbiguous) : undefined;
  return {
    value: { items: items.map(plainDecision), newestFirst: runsNewestFirst(items) },
    isUnrelated: !items.some(({ id, date }) => id ?? date) && isManual(outline),
    unclear: unclear && plainDecision(unclear),
  };
}

export const readFeatureFile: Reader<Feature[]> = async (place, file, problems) => {
  const owner = ownerOf(file);
  const content = (value: Feature[] | undefined): Content<Feature[]> | undefined =>
    value && { value, isEmpty: value.length === 0, owner };
  // Under a name that other programs use too, only the content can show that a file is a feature list.
  const isMeant = owner !== undefined || /feature[-_]list/i.test(file) || file === place.config.files.features;
  if (!isMeant && !mentionsFeatures((await readTextFile(place, file).catch(() => undefined))?.text ?? '')) {
    return undefined;
  }

  const text = await readText(place, file, problems);
  if (text === undefined) return undefined;
  if (owner) return content(owner === 'Taskmaster' ? await readTaskmaster(place, file, text) : readSpecKit(file, text));
  const list = await parseOnce(place, `features:${file}`, text, () => parseFeatures(file, text));
  if (!list && isMeant) {
    throw new FileError(
      file,
      1,
      'No list of features was found in this file. Each entry needs a description and a "passes" field.',
    );
  }
  return content(isMeant || list?.isConvincing ? list?.items : undefined);
};

async function readText(place: Place, name: string, problems: Problem[]): Promise<string | undefined> {
  const file = await readTextFile(place, name);
  if (!file) return undefined;
  refuseConflicts(name, file.text);
  if (file.doubt) problems.push({ file: name, line: 1, message: file.doubt, severity: 'warning' });
  return file.text;
}
