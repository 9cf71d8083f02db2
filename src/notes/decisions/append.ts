// Adds a decision at the newest end of a log, in the shape of the entry that stands there.
import { BatonError } from '../../base/errors';
import { entityOf, localDay, oneLine } from '../../base/text';
import { findDate, putsDayFirst } from '../dates';
import { inert, plainText } from '../outline/inline';
import { descendants, isProperHeading, labelOf } from '../outline/node';
import { gapUnder, insertBeside, insertBlock, restyle, spliceLines } from '../outline/splice';
import { bulletOf } from '../progress/lists';
import { fieldKindOf } from '../vocabulary';
import { languageOf, wordingOf } from '../wording';
import type { DecisionLog, Placed } from './read';
import { renderEntry, type Draft, type Field } from './render';
import { numberOf } from './title';

export interface NewDecision {
  title: string;
  why: string;
  rejected?: readonly string[];
  constraints?: readonly string[];
}

/** `read` finds the decisions in a text. The result is read back with it, and refused unless it has one more. */
export function appendDecision(
  text: string,
  read: (text: string) => DecisionLog,
  decision: NewDecision,
  now = new Date(),
): { text: string; id: string; line: number } {
  const log = read(text);
  const index = runsNewestFirst(log.items) ? 0 : log.items.length;
  const summary = (items: readonly Placed[]): string =>
    JSON.stringify(items.map(({ title, date, reason }) => [title, date, reason]));
  // Each attempt escapes more than the one before.
  for (const [forTitle, forFields] of [
    [inert, inert],
    [armoured, inert],
    [armoured, armoured],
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
    if (added && (isWhole || forFields === armoured) && summary(items.toSpliced(index, 1)) === summary(log.items)) {
      return { text: result, id: added.id ?? String(index + 1), line: added.line };
    }
  }
  throw new BatonError(
    'failed',
    `Baton could not add this decision to ${log.file} in a way that reads back, so nothing was changed. Edit the file by hand.`,
  );
}

/** For words that would pass for an id, a date, a label or a template: entities show the same, and match no pattern. */
function armoured(text: string): string {
  return oneLine(text).replace(/^.|[:：<[*~|`\\&]|\d(?=\d{3})|Y(?=YYY)|(?<=[(（【–—-] ?)\p{L}/giu, entityOf);
}

function write(
  text: string,
  { outline, items }: DecisionLog,
  decision: NewDecision,

  now: Date,
): string {
  const labels = descendants(outline.root).map((node) => labelOf(node) ?? '');
  const fieldLabels = labels.filter((label) => fieldKindOf(label, true));
  const say = wordingOf(
    languageOf(
      fieldLabels.length > 0
        ? fieldLabels
        : descendants(outline.root)
            .filter(isProperHeading)
            .map((node) => node.raw),
      text,
    ),
  );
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
    return insertBeside(
      text,
      outline,
      label ? { ...node, type: 'heading' } : node,
      side,
      entry,
      neighbour?.dateHeading === dateHeading ? neighbour?.node : undefined,
    );
  }

  const otherDay = (newestFirst ? items : items.toReversed()).find(
    (item) => item.dateHeading !== dateHeading,
  )?.dateHeading;
  return insertBeside(
    text,
    outline,
    dateHeading,
    side,
    [...restyle(outline, dateHeading, today(dateHeading.raw)), ...gapUnder(outline, dateHeading), ...entry],
    otherDay,
  );
}

/** Where the order reverses midway, the end that holds the latest entry decides. */
export function runsNewestFirst(items: readonly Placed[]): boolean {
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last) return false;
  if (first.date && last.date && first.date !== last.date) return first.date > last.date;
  return numberOf(first) > numberOf(last);
}
