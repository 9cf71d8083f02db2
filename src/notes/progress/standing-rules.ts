// Tells a rule that stands in no section for rules, by its own words.
import type { Item } from './item';

const ORDER =
  /^[^\p{L}\p{N}]{0,8}(?:(?:never|always|do not|don['’]t|remember to)\b|(?:important|warning|caution|rule)(?: notes?)?\**[:!]|不要|切勿|禁止|严禁|嚴禁|[务務]必|必[须須]|注意[:：*]|重要[:：*])|^\W{0,4}⚠/iu;
const STRESSED = /\b(?:NEVER|ALWAYS|MUST|DO NOT|DON['’]T)\b/;

export function isRule({ kind, raw }: Item): boolean {
  return kind === 'rule' || ((kind === 'note' || kind === 'state') && (ORDER.test(raw) || STRESSED.test(raw)));
}
