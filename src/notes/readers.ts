// Reads one candidate for a state file. Each reader returns undefined if the file is missing or unrelated.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { decodeLossy } from '../base/encoding';
import type { Problem } from '../base/errors';
import { msg } from '../base/message';
import { readBytes, readStateText, type ProjectLocation } from '../base/text-file';
import { abridge, cacheOldPart } from './abridge';
import { inClosingOrder, parseBeads } from './beads';
import { parseOnce } from './cache';
import { configuredFile, type ConfiguredPlace, type Content, type Reader } from './choice';
import { putsDayFirst } from './dates';
import { readAdrFolder } from './decisions/adr';
import { runsNewestFirst } from './decisions/append';
import { plainDecision, readDecisions, type Decision } from './decisions/read';
import type { Feature } from './features/feature';
import { ownerOf, RALPH_FILES, readSpecKit, readTaskmaster } from './features/other-tools';
import { parseFeatures } from './features/read';
import { isBeads } from './find/names';
import { readHistory, type Depth } from './history/read';
import { refuseConflicts } from './merge/conflicts';
import { descendants, isProperHeading, type Outline } from './outline/node';
import type { ParsedNotes } from './progress/item';
import { parseNotes, readBlanked, withHistory, type Progress, type SkippedLines } from './progress/read';

export interface DecisionList {
  /** In file order. */
  items: Decision[];
  newestFirst: boolean;
}

/** Parsed notes without line ages. History is read later, and only for the notes in use. */
export interface UndatedNotes {
  text: string;
  parsed: ParsedNotes;
  skipped: SkippedLines[] | undefined;
}

export const readProgressFile: Reader<UndatedNotes> = async (place, file, problems) => {
  const text = await readText(place, file);
  if (text === undefined) return undefined;
  const abridged = place.abridges ? await abridge(place, file, text) : undefined;
  const parsed = isBeads(file) ? parseBeads(file, text, problems) : parseNotes(file, abridged?.text ?? text);
  const hasWork = tracksWork(parsed);
  const isExplicit = file === configuredFile(place, 'progress');
  if (!isExplicit && !hasWork && (isManual(parsed.outline) || isData(text))) return undefined;
  const isEmpty = !hasWork && !parsed.items.some(({ kind }) => kind === 'note' || kind === 'goal');
  return { value: { text, parsed, skipped: abridged?.skipped }, isEmpty };
};

export function tracksWork({ items, log }: ParsedNotes): boolean {
  return log.entries.length > 0 || items.some(({ kind }) => kind === 'step' || kind === 'issue');
}

export async function withLineAges(
  place: ConfiguredPlace,
  { text, parsed, skipped }: UndatedNotes,
  problems: Problem[],
  depth: Depth,
): Promise<Progress> {
  const { file } = parsed;
  const progress = withHistory(parsed, text, await readHistory(place, file, depth));
  const { passedOver, misdated, newest } = progress.log;
  if (misdated && misdated === newest) {
    const message = msg`This entry looks like the newest by its position, but is dated before all the others. Baton treats it as the newest, because git history does not show which is newer.`;
    problems.push({ file, line: misdated.node.first + 1, severity: 'warning', message });
  }
  if (passedOver && newest) {
    const message = msg`This entry looks like the newest by its position, but the one at line ${newest.node.first + 1} has a later date or number. Baton uses that one, because git history does not show which is newer.`;
    problems.push({ file, line: passedOver.node.first + 1, severity: 'warning', message });
  }
  if (isBeads(file)) return inClosingOrder(progress);
  if (!place.abridges || skipped) return { ...progress, skipped };
  await cacheOldPart(place, progress, text);
  const abridged = await abridge(place, file, text);
  return abridged ? { ...readBlanked(progress, abridged.text), skipped: abridged.skipped } : progress;
}

export const readDecisionFile: Reader<DecisionList> = async (place, file, problems) => {
  if ((await stat(path.resolve(place.root, file)).catch(() => undefined))?.isDirectory()) {
    const items = await readAdrFolder(place, file, problems);
    return items && { value: { items, newestFirst: false }, isEmpty: false, owner: msg`your ADR tool` };
  }
  const text = await readText(place, file);
  if (text === undefined) return undefined;
  const { value, isUnrelated, unclear } = await parseOnce(place, `decisions:${file}`, text, () => parseLog(file, text));
  if (isUnrelated && !place.config.files.decisions) return undefined;
  if (unclear) {
    const message = msg`This date could have the day or the month first; it was read as ${unclear.date ?? ''}. Write dates as YYYY-MM-DD to be sure.`;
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
  // Baton can write Ralph's format, so it does if the config names the file.
  const owner = format ?? (RALPH_FILES.includes(file) && !isConfigured ? 'Ralph' : undefined);
  const content = (value: Feature[] | undefined): Content<Feature[]> | undefined =>
    value && { value, isEmpty: value.length === 0, owner };
  // Other programs also use names such as features.json, so check the content first.
  const isExplicit = format !== undefined || /feature[-_]list/i.test(file) || isConfigured;
  if (!isExplicit) {
    const bytes = await readBytes(place, file).catch(() => undefined);
    if (!bytes || !mentionsFeatures(await decodeLossy(bytes))) return undefined;
  }

  const text = await readText(place, file);
  if (text === undefined) return undefined;
  if (format) {
    return content(format === 'Taskmaster' ? await readTaskmaster(place, file, text) : readSpecKit(file, text));
  }
  const list = await parseOnce(place, `features:${file}`, text, () => parseFeatures(file, text));
  if (!list && isExplicit) {
    const message = msg`No list of features was found in this file, so Baton will not change it. To use another file, name it under "files" in .baton/config.json.`;
    problems.push({ file, line: 1, severity: 'warning', message });
    return { value: undefined, isEmpty: true, isForeign: true };
  }
  return content(isExplicit || list?.isConvincing ? list?.items : undefined);
};

async function readText(place: ProjectLocation, name: string): Promise<string | undefined> {
  const file = await readStateText(place, name);
  if (file) refuseConflicts(name, file.text);
  return file?.text;
}

const MANUAL_HEADING =
  /^\W*(?:\d+\. )?(?:install(?:ation|ing)?|import|(?:basic )?usage|examples?|api(?: reference)?|props|properties|attributes|parameters|arguments|options|methods|events|slots|(?:cli )?commands|getting started|quick ?start|how it works|troubleshooting|faq|accessibility|see also|安[装裝]|(?:基[础礎本])?用法|使用(?:方法|[说說]明)|示例|[范範]例|代[码碼]演示|[参參][数數]|[属屬]性)\W*$/i;

export function isManual({ root }: Outline): boolean {
  const headings = descendants(root).filter(isProperHeading);
  const typical = headings.filter(({ raw }) => MANUAL_HEADING.test(raw)).length;
  return typical >= 2 && typical * 8 >= headings.length;
}

/** A counter, a table of numbers or JSON. */
function isData(text: string): boolean {
  const head = text.slice(0, 4000).replace(/\s/g, '');
  return (
    head !== '' &&
    (/^(?:\{"|\[[{"])/.test(head) || (head.match(/\d/g)?.length ?? 0) > (head.match(/\p{L}/gu)?.length ?? 0) * 2)
  );
}

/** Whether the text looks like a feature list: it has a pass field or an empty list. The JSON may be invalid. */
function mentionsFeatures(text: string): boolean {
  return /"(?:passes|passing|status|state|completed?|done|userStories|stories)"|^\s*(?:\{\s*"features"\s*:\s*)?\[\s*\]/.test(
    text,
  );
}

/** Whether the front matter has a key for a static site generator. */
export function isSitePage({ lines }: Outline): boolean {
  const frontMatter = lines[0]?.trim() === '---' ? lines.slice(1, Math.max(1, lines.indexOf('---', 1))) : [];
  return frontMatter.some((line) => /^(?:layout|slug|permalink|sidebar\w*|nav_\w+|weight|hide\w*|menu):/.test(line));
}
