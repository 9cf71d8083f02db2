// Tells a step that only asks for a feature which passes by now.
import type { Feature } from '../features/feature';
import { lineKey } from '../history/match-lines';
import type { Item } from './item';

const LEAD =
  /^[*_`\s]*(?:(?:implement|build|finish|complete|do|start|continue with|work on|实现|實現|完成|开发|開發)[*_`\s:：]*)?/i;
/** "Feature #12", "test 7", "#12", or an id such as "US-003". */
const REFERENCE =
  /^(?:(?:feature|story|test|功能) ?#? ?([\w.-]*\d)|#(\d+)|([a-z]+[-_]?\d[\w-]*))(?![\w-]| ?[-–~,、&+/] ?#?\d)/i;
/** A shorter title could be the start of any step. */
const TELLING_LETTERS = 12;

export function asksForFinished(features: readonly Feature[]): (step: Item) => boolean {
  if (!features.some(({ passes }) => passes)) return () => false;
  let titles: Map<string, boolean> | undefined;
  const passesByTitle = (text: string): boolean | undefined => {
    if (!titles) {
      titles = new Map();
      for (const { title, passes } of features) {
        const key = lineKey(title);
        titles.set(key, passes && titles.get(key) !== false);
      }
    }
    const key = lineKey(text.replace(/ ?[(（][^()（）]*[)）]\W*$/, ''));
    return key.length >= TELLING_LETTERS || features.length < 100 ? titles.get(key) : undefined;
  };
  return ({ raw }) => {
    const words = raw.replace(LEAD, '');
    const [reference = '', ...ids] = REFERENCE.exec(words) ?? [];
    const id = ids.join('').toLowerCase();
    // Notes count positions from 0 or from 1, so a number alone names a feature only where it is the feature's own id.
    const named =
      id && !reference.startsWith('#') ? features.find(({ ownId }) => ownId?.toLowerCase() === id) : undefined;
    return passesByTitle(raw) ?? passesByTitle(words.slice(reference.length)) ?? named?.passes ?? false;
  };
}
