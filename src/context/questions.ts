// Questions that an agent asks in prose, which no transcript marks as such.
import { bothEnds } from './excerpt';

const CODE = /```[^]*?```|`[^`\n]*`/g;
const QUESTION = /\?[*_"'”’)]*(?:\s|$)|？/;
const SHORT_ANSWER = 100;
const QUESTION_BYTES = 500;

export function asksSomething(reply: string): boolean {
  return QUESTION.test(reply.replace(CODE, ''));
}

/** “No” or “the second” means nothing alone, so it is given the reply that it answers. */
export function withQuestion(prompt: string, reply = ''): string {
  if (prompt.length >= SHORT_ANSWER) return prompt;
  const said = bothEnds(reply, QUESTION_BYTES);
  return asksSomething(said) ? `${prompt} (asked: ${said})` : prompt;
}
