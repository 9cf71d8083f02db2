// What Claude is asked for, and how its answer is read.
import * as z from 'zod/mini';
import { tryParse } from '../base/json';

export const MOST_ITEMS = 12;

const texts = z.array(z.string()).check(z.overwrite((list) => list.filter((text) => text.trim()).slice(0, MOST_ITEMS)));
const decisions = z
  .array(z.object({ title: z.string(), reason: z.string(), rejected: texts }))
  .check(z.overwrite((list) => list.slice(0, MOST_ITEMS).filter(({ title, reason }) => title.trim() && reason.trim())));
const ANSWER = z.object({ done: texts, doing: texts, next: texts, decisions });

export type Answer = z.infer<typeof ANSWER>;

export const ANSWER_SCHEMA = { ...z.toJSONSchema(ANSWER), $schema: undefined };

/** Undefined unless it has the schema's shape, which a gateway may not enforce. */
export function parseAnswer(text: string): Answer | undefined {
  return ANSWER.safeParse(tryParse(text)).data;
}
