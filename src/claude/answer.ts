// What Claude is asked for, and how its answer is read.
import { arrayAt, at, stringAt, tryParse } from '../base/json';

export const MOST_ITEMS = 12;

export interface Answer {
  done: string[];
  doing: string[];
  next: string[];
  decisions: { title: string; reason: string; rejected: string[] }[];
}

const TEXT = { type: 'string' };

const listOf = (items: object): object => ({ type: 'array', items });

function objectOf(properties: Record<string, object>): Record<string, unknown> {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

export const ANSWER_SCHEMA = objectOf({
  done: listOf(TEXT),
  doing: listOf(TEXT),
  next: listOf(TEXT),
  decisions: listOf(objectOf({ title: TEXT, reason: TEXT, rejected: listOf(TEXT) })),
});

/** Undefined unless it has the schema's shape, which a gateway may not enforce. */
export function parseAnswer(text: string): Answer | undefined {
  const value = tryParse(text);
  const [done, doing, next] = ['done', 'doing', 'next'].map((key) => textsAt(value, key));
  if (!done || !doing || !next || !Array.isArray(at(value, 'decisions'))) return undefined;
  const decisions: Answer['decisions'] = [];
  for (const item of arrayAt(value, 'decisions').slice(0, MOST_ITEMS)) {
    const [title, reason, rejected] = [stringAt(item, 'title'), stringAt(item, 'reason'), textsAt(item, 'rejected')];
    if (title === undefined || reason === undefined || !rejected) return undefined;
    if (title.trim() && reason.trim()) decisions.push({ title, reason, rejected });
  }
  return { done, doing, next, decisions };
}

function textsAt(value: unknown, key: string): string[] | undefined {
  const list = at(value, key);
  return Array.isArray(list) && list.every((item) => typeof item === 'string')
    ? list.filter((text) => text.trim()).slice(0, MOST_ITEMS)
    : undefined;
}
