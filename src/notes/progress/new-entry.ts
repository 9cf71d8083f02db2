// Opens a new entry at the newest end of a log, or under "Handoffs" if the notes are not a log.
import { localDay, localMinute } from '../../base/text';
import { findDate, findSessionNumber, leadingDate, putsDayFirst } from '../dates';
import { descendants, isProperHeading, labelOf, type Node } from '../outline/node';
import { gapUnder, headingLike, insertBeside, insertBlock, restyle } from '../outline/splice';
import { wordingOf } from '../wording';
import type { LogEntry } from './entries';
import { boxFor, bulletOf, copyOf, renderItems, type NewItem } from './lists';
import type { Item, ListKind, Progress } from './read';

const CARRIED = ['doing', 'issues', 'next'] as const;

/** The new entry contains `body`, then copies of the log's current steps and the last entry's issues. */
export function openEntry(
  text: string,
  progress: Progress,
  title: string,
  body: readonly NewItem[],
  now: Date,
): string {
  const { outline, log } = progress;
  const { newest, entries, newestFirst } = log;
  const edge = entries.at(newestFirst ? 0 : -1);
  if (!newest || !edge) return openRecords(text, progress, `${localMinute(now)} ${title}`, body);

  const isLine = edge.node.type !== 'heading';
  const gap = isLine ? [] : gapUnder(outline, edge.node);
  const name = entryTitle(text, entries, edge.node, title, now);
  const heading = restyle(outline, edge.node, name);
  const say = wordingOf(progress.language);
  const date = findDate(name) ? [] : [{ raw: say('date') + say('colon') + localDay(now), details: [] }];
  const bullets = renderItems([...date, ...body], bulletOf(outline.root));
  const carried = CARRIED.flatMap((kind) => {
    const items = carriedItems(progress, kind).map((item) => copyOf(progress, item));
    return items.length > 0 ? [...(isLine ? [] : ['']), ...renderEntryList(progress, edge, kind, items)] : [];
  });
  const content = isLine
    ? [...bullets.map((line) => `  ${line}`), ...carried]
    : [...gap, ...bullets, ...(bullets.length > 0 ? carried : carried.slice(1))];
  const last = { ...edge.node, end: edge.end };
  const next = entries.at(newestFirst ? 1 : -2);
  const neighbour = next && { ...next.node, end: next.end };
  return insertBeside(text, outline, last, newestFirst ? 'before' : 'after', [...heading, ...content], neighbour);
}

/** The items that a new entry copies from earlier entries. */
export function carriedItems(progress: Progress, ...kinds: (typeof CARRIED)[number][]): Item[] {
  return kinds.flatMap((kind) =>
    progress[kind].filter(({ entry }) => entry && (kind !== 'issues' || entry === progress.log.newest)),
  );
}

/** Adds the first entry to notes that have none, under a "Handoffs" heading. */
function openRecords(
  text: string,
  { file, outline, groups, language }: Progress,
  title: string,
  body: readonly NewItem[],
): string {
  const records = groups.find(({ kind }) => kind === 'handoffs')?.node;
  const label = wordingOf(language)('handoffs');
  const isMarkdown = !/\.txt$/i.test(file) || outline.lines.some((line) => line.startsWith('## '));
  const [section, heading] = isMarkdown
    ? [[`## ${label}`], `${'#'.repeat(Math.min(6, (records?.rank ?? 2) + 1))} ${title}`]
    : [[label, '========'], `--- ${title} ---`];
  const entry = [heading, '', ...renderItems(body, bulletOf(outline.root))];
  return records
    ? insertBlock(text, outline, records.end + 1, entry)
    : insertBlock(text, outline, outline.lines.length, [...section, '', ...entry]);
}

/** Renders a list for an entry, with the label style of earlier entries. */
export function renderEntryList(
  progress: Progress,
  entry: LogEntry,
  kind: ListKind,
  items: readonly NewItem[],
): string[] {
  const { outline, log } = progress;
  const say = wordingOf(progress.language);
  const bullet = bulletOf(outline.root);
  if (entry.node.type !== 'heading') {
    return renderItems([{ raw: say(kind) + say('colon').trim(), details: renderItems(items, bullet) }], `  ${bullet}`);
  }

  const fits = progress.groups.filter(
    (group) =>
      group.entry &&
      // An indented label would be read as a detail of the item above it.
      (group.node.type !== 'item' || group.node.indent === 0) &&
      (group.node.type !== 'heading' || group.node.rank > entry.node.rank || group.node.first > group.entry.node.end),
  );
  const models = log.newestFirst ? fits : fits.toReversed();
  const same = models.find(
    (group) =>
      group.kind === kind &&
      !/\d/.test(labelOf(group.node) ?? '') &&
      (group.node.field?.label ?? group.node.raw).length < 40,
  );
  const model = (same ?? models[0])?.node;
  const member = same?.members.find((node) => node !== same.node && node.marker.trim());
  const list = renderItems(
    items,
    (same?.node.type === 'item' ? member?.marker.trimStart() : member?.marker)?.replace(/\d+/, '1') ?? bullet,
    member?.box === undefined ? '' : boxFor(kind),
  );
  if (!model) return [...defaultHeading(entry.node, outline.lines, say(kind), say('colon')), ...list];

  const lead = same && model.field && !isProperHeading(model) ? model.field.lead : undefined;
  const [only] = items;
  if (lead && model.field?.value && only && items.length === 1 && only.details.length === 0) {
    return restyle(outline, model, lead + only.raw);
  }
  const heading =
    same && !model.field?.value
      ? restyle(outline, model, model.raw)
      : lead
        ? restyle(outline, model, lead.trimEnd())
        : headingLike(outline, model, say(kind));
  if (model.type === 'item') {
    return [...heading, ...list].map((line, index) => (index === 0 ? line.trimStart() : line && `  ${line}`));
  }
  const showsGap = isProperHeading(model) || model.children.length > 0;
  return [...heading, ...(showsGap ? gapUnder(outline, model) : []), ...list];
}

function defaultHeading(entry: Node, lines: readonly string[], label: string, colon: string): string[] {
  const isMarkdown = lines[entry.first]?.startsWith('#') === true && entry.rank < 6;
  // The list must not nest under a subheading that the entry already has.
  const subheadings = descendants(entry).filter(isProperHeading);
  const rank = Math.min(entry.rank + 1, ...subheadings.map((node) => node.rank));
  return isMarkdown ? [`${'#'.repeat(rank)} ${label}`, ''] : [label + colon.trim()];
}

/** Today's date and the next session number in the format of `model`, followed by the title. */
function entryTitle(text: string, entries: readonly LogEntry[], model: Node, title: string, now: Date): string {
  const date = findDate(model.raw, putsDayFirst(text));
  const session = model.type === 'heading' ? findSessionNumber(model.raw) : undefined;
  const number = entries.reduce((most, entry) => Math.max(most, entry.number ?? 0), 0) + 1;
  const today = date?.respell(now);
  const isBracketed = date !== undefined && model.raw.charAt(date.index - 1) === '[';
  const parts = [
    session?.text.replace(/\d+/, (digits) => String(number).padStart(digits.startsWith('0') ? digits.length : 0, '0')),
    isBracketed ? `[${today ?? ''}]` : today,
  ].filter((part) => part !== undefined);
  if (leadingDate(model.raw)) parts.reverse();
  if (parts.length === 0) parts.push(localDay(now));
  const separator = / [-–—] |[:：] /.exec(model.raw.slice(date && !session ? date.index + date.length : 0))?.[0] ?? ' ';
  const name = [parts.join(separator.includes(':') ? ' ' : separator), title].join(separator);
  return /^\*\*.*\*\*$/.test(model.raw)
    ? `**${name}**`
    : /^\[[^\]]*\]$/.test(model.raw) && !isBracketed
      ? `[${name}]`
      : name;
}
