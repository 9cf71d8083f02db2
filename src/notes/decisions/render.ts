// Formats a new decision with the layout, id scheme and labels of an existing one.
import { findDate, leadingDate } from '../dates';
import { descendants, isProperHeading, labelOf, type Node, type Outline } from '../outline/node';
import { gapUnder, restyle } from '../outline/splice';
import { bulletOf } from '../progress/lists';
import { fieldKindOf, type FieldKind } from '../vocabulary';
import type { Wording } from '../wording';
import { ID } from './fields';
import type { PlacedDecision } from './read';

export type Field = [kind: 'date' | 'reason' | 'rejected' | 'constraint', value: string];

export interface Draft {
  outline: Outline;
  items: PlacedDecision[];
  /** The entry at the newest end. */
  model: PlacedDecision;
  title: string;
  fields: Field[];
  say: Wording;
  today: (like: string) => string;
}

export function renderEntry(draft: Draft): string[] {
  const { node, label } = draft.model;
  if (node.table) return [renderRow(draft)];
  if (label) return renderLabelled(draft, label);
  return node.type === 'heading' ? renderHeaded(draft) : renderListed(draft);
}

function nextId({ items, model }: Draft): string | undefined {
  const series = (id: string | null): string | undefined => id?.replace(/\d+$/, '');
  const inSeries = items.filter(({ id }) => series(id) === series(model.id));
  return model.id?.replace(/\d+$/, (digits) => nextNumber(inSeries, digits));
}

function nextNumber(items: readonly PlacedDecision[], like: string): string {
  return String(items.reduce((most, { number }) => Math.max(most, number), 0) + 1).padStart(like.length, '0');
}

/** The prefix of the model's title, updated for the new entry: `ADR-006 — `, `[2026-01-02] `, `7. `. */
function leadLike(draft: Draft, raw: string): string {
  let [lead, rest] = ['', raw.replace(/^(?:\*\*|~~|\[(?=[^\]]*\]\())/, '')];
  for (let round = 0; round < 3; round++) {
    const [old, fresh] = leadingPart(draft, rest, round === 0) ?? [];
    if (old === undefined || fresh === undefined) break;
    const separator = /^[\s\]):：.、|*~–—-]*/.exec(rest.slice(old.length))?.[0] ?? '';
    lead += fresh + (separator.replace(/[*~]/g, '') || ' ');
    rest = rest.slice(old.length + separator.length);
  }
  return lead;
}

/** The date, id, number or word "Decision" that starts the text, and its replacement for the new entry. */
function leadingPart(draft: Draft, text: string, isFirst: boolean): [string, string] | undefined {
  const date = leadingDate(text);
  if (date) return [text.slice(0, date.index + date.length), text.slice(0, date.index) + draft.today(text)];
  const [id, idText] = ID.exec(text) ?? [];
  if (id && idText) return [id, id.replace(idText, nextId(draft) ?? '').replace(/@.*/, '')];
  const number = /^\d{1,3}(?=[.)、] ?\D)/.exec(text)?.[0];
  if (number && isFirst) return [number, nextNumber(draft.items, number)];
  const word = /^(?:decision|[决決][策定])(?=[:：])/i.exec(text)?.[0];
  return word ? [word, word] : undefined;
}

/** The fields, plus a date field unless `heading` or a date heading already gives the date. */
function datedFields({ model, fields, today }: Draft, heading: string): Field[] {
  const dateField = descendants(model.node).find((node) => fieldKindOf(node.field?.label ?? '', true) === 'date');
  return model.dateHeading || findDate(heading) ? fields : [['date', today(dateField?.raw ?? '')], ...fields];
}

function renderHeaded(draft: Draft): string[] {
  const { outline, model, title } = draft;
  const lead = leadLike(draft, model.node.raw);
  const name = lead + title + (lead || model.dateHeading ? '' : trailingDateLike(draft, model.node.raw));
  // If the model has a "Decision:" field, the new entry may need one to be recognized.
  const marker = model.node.children.find((node) => fieldKindOf(labelOf(node) ?? '', true) === 'decision');
  const isBold = model.node.raw.startsWith('**');
  const heading = restyle(outline, model.node, isBold ? `**${name}**` : name);
  const restated =
    marker && !ID.test(name) && !findDate(name) && !model.dateHeading
      ? [renderField(draft, marker, 'decision', title)]
      : [];
  return [
    ...heading,
    ...gapUnder(outline, (draft.items.findLast(({ node }) => node.children.length > 0) ?? model).node),
    ...renderFields(draft, datedFields(draft, name), restated),
  ];
}

/** " — 2026-01-02" or " (2026-01-02)", if the model's title ends with a date. */
function trailingDateLike({ today }: Draft, raw: string): string {
  const date = findDate(raw);
  if (!date) return '';
  const opening = /[ ([（–—-]{0,4}$/.exec(raw.slice(0, date.index))?.[0] ?? '';
  const closing = /^[)\]）]?/.exec(raw.slice(date.index + date.length))?.[0] ?? '';
  return (opening.trim() ? opening : ' — ') + today(raw) + closing;
}

function renderLabelled(draft: Draft, label: Node): string[] {
  const { outline, title } = draft;
  const words = label.children[0];
  if (label.field?.value) {
    return [...restyle(outline, label, label.field.lead + title), ...renderFields(draft, datedFields(draft, ''))];
  }
  const lead = leadLike(draft, words?.raw ?? '') || (draft.model.dateHeading ? '' : `[${draft.today('')}] - `);
  const heading = restyle(outline, label, label.raw.replace(/ ?\(.*\)$/, ''));
  return [
    ...heading,
    ...gapUnder(outline, label),
    (words?.marker ?? '') + lead + title,
    '',
    ...renderFields(draft, datedFields(draft, lead)),
  ];
}

function renderListed(draft: Draft): string[] {
  const { outline, model, title, say } = draft;
  const lead = leadLike(draft, model.node.raw);
  const marker = model.node.marker.replace(/\d+/, (number) => String(Number(number) + 1));
  const indent = ' '.repeat(Math.max(2, marker.length));
  return [
    marker + (/^\*\*[^*]*\p{L}{2}/u.test(model.node.raw) ? `**${lead}${title}**` : lead + title),
    ...datedFields(draft, lead).map(
      ([kind, value]) => indent + bulletOf(outline.root) + say(kind) + say('colon') + value,
    ),
  ];
}

/** Uses the log's own label for each field, else Baton's label in the style of the log's other labels. */
function renderFields(draft: Draft, fields: readonly Field[], opening: string[][] = []): string[] {
  const { outline, model, say } = draft;
  const labelled = (from: Node): Node[] =>
    descendants(outline.root).filter(
      (node) => node.first > from.first && node.first <= from.end && fieldKindOf(labelOf(node) ?? '', true),
    );
  const own = labelled(model.node);
  const anywhere = [...own, ...draft.items.slice(-20).flatMap((item) => labelled(item.node))].filter(
    (node) => !isProperHeading(node) || node.rank >= model.node.rank + (model.label ? 0 : 1),
  );
  const blocks = fields.map(([kind, value]) => {
    const like =
      anywhere.find((node) => fieldKindOf(labelOf(node) ?? '', true) === kind) ??
      anywhere.findLast((node, index) => index < own.length && node.indent === 0) ??
      anywhere[0];
    return like ? renderField(draft, like, kind, value) : [bulletOf(outline.root) + say(kind) + say('colon') + value];
  });
  const isItem = (block: string[] | undefined): boolean => block?.length === 1 && /^[-*+] /.test(block[0] ?? '');
  return [...opening, ...blocks].flatMap((block, index, all) =>
    index === 0 || (isItem(block) && isItem(all[index - 1])) ? block : ['', ...block],
  );
}

export function renderField(
  { outline, say }: Pick<Draft, 'outline' | 'say'>,
  like: Node,
  kind: Field[0] | 'decision' | 'status',
  value: string,
): string[] {
  const old = labelOf(like) ?? '';
  const label = fieldKindOf(old, true) === kind ? old : say(kind);
  const unindented = { ...like, indent: 0, marker: like.marker.trimStart() };
  if (like.field && !isProperHeading(like)) {
    return restyle(outline, unindented, like.field.lead.replace(old, () => label).replace(/(?<![\s：])$/, ' ') + value);
  }
  if (!isProperHeading(like)) return [`**${label.replace(/[*.]/g, '')}${say('colon').trim()}** ${value}`];
  return [...restyle(outline, like, label), ...gapUnder(outline, like), value];
}

function renderRow(draft: Draft): string {
  const { model, title, fields, say } = draft;
  const { header = [], cells = [] } = model.node.table ?? {};
  const kinds: (FieldKind | undefined)[] = header
    .map((name) => fieldKindOf(name, true))
    .map((kind, _, all) =>
      kind === 'options' ? 'rejected' : kind === 'context' && !all.includes('reason') ? 'reason' : kind,
    );
  // A field without a column is appended to the title.
  const withoutColumn = fields
    .filter(([kind]) => !kinds.includes(kind))
    .map(([kind, value]) => `; ${say(kind)}${say('colon')}${value}`);
  const row = kinds.map((kind, index) => {
    if (index === kinds.indexOf('decision')) return title + withoutColumn.join('');
    if (kind === 'date') return draft.today(cells[index] ?? '');
    if (index === 0 && model.id) return nextId(draft) ?? '';
    if (index === 0 && model.number > 0) {
      return cells[0]?.replace(/\d+/, (digits) => nextNumber(draft.items, digits)) ?? '';
    }
    return fields
      .filter(([fieldKind]) => fieldKind === kind)
      .map(([, value]) => value)
      .join('; ');
  });
  return `| ${row.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ')} |`;
}
