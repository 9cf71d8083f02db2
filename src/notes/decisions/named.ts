// Finds the decision that a user or an agent names.
import { BatonError } from '../../base/errors';
import { msg, multiline } from '../../base/message';
import { clip, oneLine } from '../../base/text';
import { matchKey, plainText } from '../outline/inline';
import type { StateFiles } from '../state-files';
import { ID, numberOf, wordsOf } from './fields';
import type { Decision, DecisionLog } from './read';

/** By its id or number, else its title or heading, else whole words of its title. `log` is the file that Baton writes. */
export function decisionNamed({ decisions }: StateFiles, log: DecisionLog, given: string): Decision {
  const { items: all = [], newestFirst = [] } = decisions ?? {};
  const numbers = new Map(log.items.map(({ line, number }) => [line, number]));
  const written = (decision: Decision): number =>
    (decision.file === log.file && numbers.get(decision.line)) || numberOf(decision);
  // A position names a decision for good only if new ones go last.
  const isByPosition = !all.some(written) && newestFirst[0] === all.at(-1);
  const numberIn = (decision: Decision): number => (isByPosition ? all.indexOf(decision) + 1 : written(decision));
  const idKey = (id: string): string => matchKey(id).replace(/[ #]|(?<!\d)0+(?=\d)/g, '');
  const words = matchKey(plainText(given));
  const number = /^#?\d+$/.test(given.trim()) ? Number(words.replace('#', '')) : undefined;
  const ownId = ID.exec(given.trim())?.[1];
  const mayBeWords = ownId === undefined && /\p{L}/u.test(words);
  const tests: ((decision: Decision) => boolean)[] = [
    ({ id }) => id !== null && idKey(id) === idKey(given),
    ({ title }) => matchKey(title) === words,
    (decision) => number !== 0 && number === numberIn(decision),
    ({ id, title }) =>
      matchKey(title) === matchKey(plainText(wordsOf(given.trim()))) && idKey(ownId ?? id ?? '') === idKey(id ?? ''),
    ({ title }) => mayBeWords && spaced(matchKey(title)).includes(spaced(words)),
  ];
  const found = tests.map((test) => all.filter(test)).find(({ length }) => length > 0) ?? [];
  const current = found.filter(({ superseded }) => !superseded);
  if (current[0] && current.length === 1) return current[0];
  const name = clip(oneLine(given), 200);
  if (found.length > 0 && current.length === 0) {
    throw new BatonError('usage', msg`Nothing was changed: “${name}” is superseded already.`);
  }
  const cause =
    current.length > 0
      ? msg`Nothing was changed: “${name}” matches several decisions. Use the id or the whole title of one:`
      : msg`Nothing was changed: no decision has the id or title “${name}”.`;
  const choices = current.length > 0 ? current : newestFirst.filter(({ superseded }) => !superseded);
  const listed = choices.slice(0, 10).map((one) => `  ${one.id ?? (numberIn(one) || '-')}  ${clip(one.title, 200)}`);
  throw new BatonError('usage', multiline([cause, ...listed]));
}

/** Puts a space around each word. In scripts that have no spaces, each character counts as one. */
function spaced(key: string): string {
  return ` ${key.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ')} `.replace(/ +/g, ' ');
}
