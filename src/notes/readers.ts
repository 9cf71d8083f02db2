// Reads one candidate for a state file. Each reader gives undefined if the file is absent, or holds something else.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { decodeLossy } from '../base/encoding';
import type { Problem } from '../base/errors';
import { readBytes, readStateText, type Place } from '../base/text-file';
import { abridge, rememberOldPart } from './abridge';
import { inClosingOrder, parseBeads } from './beads';
import { configuredFile, type ConfiguredPlace, type Content, type Reader } from './choice';
import { refuseConflicts } from './conflicts';
import { putsDayFirst } from './dates';
import { readAdrFolder } from './decisions/adr';
import { runsNewestFirst } from './decisions/append';
import { plainDecision, readDecisions, type Decision } from './decisions/read';
import type { Feature } from './features/feature';
import { ownerOf, RALPH_FILES, readSpecKit, readTaskmaster } from './features/other-tools';
import { parseFeatures } from './features/read';
import { isBeads } from './find/names';
import { readHistory, type Depth } from './history/read';
import { parseOnce } from './parse-cache';
import type { ParsedNotes } from './progress/item';
import { parseNotes, readBlanked, withHistory, type Progress, type Skipped } from './progress/read';
import { isData, isManual, mentionsFeatures } from './unrelated';

/** In file order. */
export interface DecisionList {
  items: Decision[];
  newestFirst: boolean;
}

/** Notes before their history is read, which only those in use need. */
export interface UndatedNotes {
  text: string;
  parsed: ParsedNotes;
  skipped: Skipped[] | undefined;
}

export const readProgressFile: Reader<UndatedNotes> = async (place, file, problems) => {
  const text = await readText(place, file);
  if (text === undefined) return undefined;
  const abridged = place.abridges ? await abridge(place, file, text) : undefined;
  const parsed = isBeads(file) ? parseBeads(file, text, problems) : parseNotes(file, abridged?.text ?? text);
  const hasWork = tracksWork(parsed);
  const isMeant = file === configuredFile(place, 'progress');
  if (!isMeant && !hasWork && (isManual(parsed.outline) || isData(text))) return undefined;
  const isEmpty = !hasWork && !parsed.items.some(({ kind }) => kind === 'note' || kind === 'goal');
  return { value: { text, parsed, skipped: abridged?.skipped }, isEmpty };
};

export function tracksWork({ items, log }: ParsedNotes): boolean {
  return log.entries.length > 0 || items.some(({ kind }) => kind === 'step' || kind === 'issue');
}

export async function dateNotes(
  place: ConfiguredPlace,
  { text, parsed, skipped }: UndatedNotes,
  problems: Problem[],
  depth: Depth,
): Promise<Progress> {
  const { file } = parsed;
  const progress = withHistory(parsed, text, await readHistory(place, file, depth));
  const { passedOver, misdated, newest } = progress.log;
  if (misdated && misdated === newest) {
    const message =
      'This entry stands at the newest end, but is dated before all the others, and history cannot tell. Baton takes it as the newest.';
    problems.push({ file, line: misdated.node.first + 1, severity: 'warning', message });
  }
  if (passedOver && newest) {
    const message = `This entry looks like the newest by its position, but the one at line ${newest.node.first + 1} has a later date or number. Baton uses that one, since git history cannot tell which is newer.`;
    problems.push({ file, line: passedOver.node.first + 1, severity: 'warning', message });
  }
  if (isBeads(file)) return inClosingOrder(progress);
  if (!place.abridges || skipped) return { ...progress, skipped };
  await rememberOldPart(place, progress, text);
  const abridged = await abridge(place, file, text);
  return abridged ? { ...readBlanked(progress, abridged.text), skipped: abridged.skipped } : progress;
}

export const readDecisionFile: Reader<DecisionList> = async (place, file, problems) => {
  if ((await stat(path.resolve(place.root, file)).catch(() => undefined))?.isDirectory()) {
    const items = await readAdrFolder(place, file, problems);
    return items && { value: { items, newestFirst: false }, isEmpty: false, owner: 'your ADR tool' };
  }
  const text = await readText(place, file);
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
  const isConfigured = file === configuredFile(place, 'features');
  const format = ownerOf(file);
  // Ralph's list has a shape that Baton can write, so the config can make it Baton's.
  const owner = format ?? (RALPH_FILES.includes(file) && !isConfigured ? 'Ralph' : undefined);
  const content = (value: Feature[] | undefined): Content<Feature[]> | undefined =>
    value && { value, isEmpty: value.length === 0, owner };
  // Under a name that other programs use too, only the content can show that a file is a feature list.
  const isMeant = format !== undefined || /feature[-_]list/i.test(file) || isConfigured;
  if (!isMeant) {
    const bytes = await readBytes(place, file).catch(() => undefined);
    if (!bytes || !mentionsFeatures(await decodeLossy(bytes))) return undefined;
  }

  const text = await readText(place, file);
  if (text === undefined) return undefined;
  if (format) {
    return content(format === 'Taskmaster' ? await readTaskmaster(place, file, text) : readSpecKit(file, text));
  }
  const list = await parseOnce(place, `features:${file}`, text, () => parseFeatures(file, text));
  if (!list && isMeant) {
    const message =
      'No list of features was found in this file, so Baton leaves it alone. To keep a list elsewhere, name it under "files" in .baton/config.json.';
    problems.push({ file, line: 1, severity: 'warning', message });
    return { value: undefined, isEmpty: true, isForeign: true };
  }
  return content(isMeant || list?.isConvincing ? list?.items : undefined);
};

async function readText(place: Place, name: string): Promise<string | undefined> {
  const file = await readStateText(place, name);
  if (file) refuseConflicts(name, file.text);
  return file?.text;
}
