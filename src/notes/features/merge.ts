// Joins two versions of a feature list that differ only in the entries that each has added at one place.
import { parseJsonc } from '../../base/jsonc';
import { readFeatures, type Entry } from './read';

/** Undefined if they differ in anything else. */
export function mergeFeatures(file: string, ours: string, theirs: string): string | undefined {
  const entriesOf = (text: string): (Entry & { source: string })[] =>
    (readFeatures(text, parseJsonc(file, text))?.items ?? []).map((entry) => ({
      ...entry,
      source: text.slice(entry.node.offset, entry.node.offset + entry.node.length),
    }));
  const [mine, other] = [entriesOf(ours), entriesOf(theirs)];
  const only = <T extends { source: string }>(these: T[], those: T[]): T[] => {
    const sources = new Set(those.map(({ source }) => source));
    return these.filter(({ source }) => !sources.has(source));
  };
  const [own, added] = [only(mine, other), only(other, mine)];
  const rest = (text: string, entries: { source: string }[]): string =>
    entries.reduce((left, { source }) => left.replace(source, ''), text).replace(/[\s,]/g, '');
  const last = own.at(-1);
  if (
    !last ||
    rest(ours, own) !== rest(theirs, added) ||
    added.some(({ title }) => own.some((entry) => entry.title === title))
  ) {
    return undefined;
  }
  if (
    last.parent.type !== 'array' ||
    own.some(({ parent }) => parent !== last.parent) ||
    added.some(({ parent }) => parent.offset !== last.parent.offset)
  ) {
    return undefined;
  }

  const gap = /\s*$/.exec(ours.slice(Math.max(0, last.node.offset - 100), last.node.offset))?.[0] ?? '';
  const at = last.node.offset + last.node.length;
  return ours.slice(0, at) + added.map(({ source }) => `,${gap}${source}`).join('') + ours.slice(at);
}
