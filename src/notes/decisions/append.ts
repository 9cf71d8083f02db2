// Adds a decision at the newest end of a log, in the format of the newest entry.
import { BatonError } from '../../base/errors';
import { msg } from '../../base/message';
import { entityOf, localDay, oneLine } from '../../base/text';
import { findDate, putsDayFirst } from '../dates';
import { escapeLine, plainText } from '../outline/inline';
import { descendants, isProperHeading, labelOf, type Outline } from '../outline/node';
import { gapUnder, insertBeside, insertBlock, restyle, spliceLines } from '../outline/splice';
import { bulletOf } from '../progress/lists';
import { fieldKindOf } from '../vocabulary';
import { languageOf, wordingOf, type Wording } from '../wording';
import type { DecisionLog, PlacedDecision } from './read';
import { renderEntry, type Draft, type Field } from './render';

export interface NewDecision {
  title: string;
  why: string;
  rejected?: readonly string[];
  constraints?: readonly string[];
}

/** `read` parses the decisions in a text. Throws unless the result parses as the old decisions plus the new one. */
export function appendDecision(
  text: string,
  read: (text: string) => DecisionLog,
  decision: NewDecision,
  now = new Date(),
): { text: string; id: string; line: number } {
  const log = read(text);
  const index = runsNewestFirst(log.items) ? 0 : log.items.length;
  const summary = (items: readonly PlacedDecision[]): string =>
    JSON.stringify(items.map(({ title, date, reason }) => [title, date, reason]));
  // Each attempt escapes more than the one before.
  for (const [forTitle, forFields] of [
    [escapeLine, escapeLine],
    [encodeAsEntities, escapeLine],
    [encodeAsEntities, encodeAsEntities],
  ] as const) {
    const { rejected = [], constraints = [] } = decision;
    const safe = {
      title: forTitle(decision.title),
      why: forFields(decision.why),
      rejected: rejected.map(forFields),
      constraints: constraints.map(forFields),
    };
    const result = write(text, log, safe, now);
    const { items } = read(result);
    const added = items[index];
    const isWhole = added?.title === plainText(safe.title) && added.reason === plainText(safe.why) && !added.superseded;
    if (
      added &&
      (isWhole || forFields === encodeAsEntities) &&
      summary(items.toSpliced(index, 1)) === summary(log.items)
    ) {
      const isOwnNumber = added.number > 0 && !log.items.some(({ number }) => number === added.number);
      return { text: result, id: added.id ?? String(isOwnNumber ? added.number : index + 1), line: added.line };
    }
  }
  throw new BatonError(
    'failed',
    msg`Baton could not safely add this decision to ${log.file}, so nothing was changed. Edit the file manually.`,
  );
}

/** Encodes text that would be misread as an id, date, label or template. HTML entities render the same. */
function encodeAsEntities(text: string): string {
  return oneLine(text).replace(/^.|[:：<[*~|`\\&]|\d(?=\d{3})|Y(?=YYY)|(?<=[(（【–—-] ?)\p{L}/giu, entityOf);
}

export function wordingOfLog({ root }: Outline, text: string): Wording {
  const nodes = descendants(root);
  const fieldLabels = nodes.map((node) => labelOf(node) ?? '').filter((label) => fieldKindOf(label, true));
  const headings = nodes.filter(isProperHeading).map((node) => node.raw);
  return wordingOf(languageOf(fieldLabels.length > 0 ? fieldLabels : headings, text));
}

function write(text: string, { outline, items }: DecisionLog, decision: NewDecision, now: Date): string {
  const say = wordingOfLog(outline, text);
  const { title } = decision;
  const listed = (kind: Field[0], values: readonly string[] = []): Field[] => values.map((value) => [kind, value]);
  const fields = [
    ...listed('reason', [decision.why]),
    ...listed('rejected', decision.rejected),
    ...listed('constraint', decision.constraints),
  ];

  const newestFirst = runsNewestFirst(items);
  const model = items.at(newestFirst ? 0 : -1);
  if (!model) {
    const entry = [
      `## ${localDay(now)}${say('colon')}${title}`,
      '',
      ...fields.map(([kind, value]) => bulletOf(outline.root) + say(kind) + say('colon') + value),
    ];
    return insertBlock(text, outline, outline.lines.length, entry);
  }

  const today = (like: string): string => findDate(like, putsDayFirst(text))?.respell(now) ?? localDay(now);
  const draft: Draft = { outline, items, model, title, fields, say, today };
  const { node, dateHeading, label } = model;
  const entry = renderEntry(draft);
  if (node.table) return spliceLines(text, newestFirst ? node.first : node.end + 1, 0, entry);
  const side = newestFirst ? 'before' : 'after';
  const neighbour = items.at(newestFirst ? 1 : -2);
  if (!dateHeading || model.date === localDay(now)) {
    const sameDay = neighbour?.dateHeading === dateHeading ? neighbour?.node : undefined;
    return insertBeside(text, outline, label ? { ...node, type: 'heading' } : node, side, entry, sameDay);
  }

  const otherDay = (newestFirst ? items : items.toReversed()).find(
    (item) => item.dateHeading !== dateHeading,
  )?.dateHeading;
  const heading = [...restyle(outline, dateHeading, today(dateHeading.raw)), ...gapUnder(outline, dateHeading)];
  return insertBeside(text, outline, dateHeading, side, [...heading, ...entry], otherDay);
}

/** Compares only the two ends, because the order can reverse in the middle of a log. */
export function runsNewestFirst(items: readonly PlacedDecision[]): boolean {
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last) return false;
  if (first.date && last.date && first.date !== last.date) return first.date > last.date;
  return first.number > last.number;
}
