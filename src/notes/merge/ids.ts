// Gives distinct ids to entries that two branches have added under the same id.
import { splitLines } from '../../base/text';
import { alignLists } from './align';
import { changedSide, mapVersions, type Versions } from './versions';

export interface Identified {
  id: string | null;
  title: string;
  /** Two new entries with one title are the same entry only if this is equal too. */
  body?: string;
}

export interface Renumbered {
  title: string;
  from: string;
  to: string;
}

export interface IdPlan {
  /** For each version, the merged ids that differ from its own. */
  changes: Versions<Map<string, string>>;
  renumbered: Renumbered[];
}

/** Ours keep their ids. In a rebase those are the entries of the upstream branch. */
export function planIds(versions: Versions<readonly Identified[]>): IdPlan {
  const entries = alignLists(versions, {
    key: ({ title }) => title,
    content: ({ id, title }) => `${id ?? ''}\0${title}`,
    rewording: (old, now) => Number(old.id !== null && old.id === now.id),
    isSameAddition: (ours, theirs) => ours.body === theirs.body,
  }).flatMap((aligned) => {
    const ids = mapVersions(aligned, (entry) => entry?.id ?? undefined);
    const id = ids[changedSide(ids) ?? 'ours'] ?? ids.ours ?? ids.theirs;
    return id === undefined ? [] : { ids, id, title: (aligned.theirs ?? aligned.ours)?.title ?? '' };
  });
  const taken = new Set(entries.filter(({ ids, id }) => id === ids.ours || id === ids.base).map(({ id }) => id));
  const isRepeated = (name: keyof Versions<unknown>, id: string): boolean =>
    entries.filter(({ ids }) => ids[name] === id).length > 1;
  const renumbered: Renumbered[] = [];
  const incoming = entries.filter(({ ids, id }) => id !== ids.ours && id !== ids.base && !isRepeated('theirs', id));
  for (const entry of incoming.sort((a, b) => splitId(a.id).number - splitId(b.id).number)) {
    if (taken.has(entry.id)) {
      const to = nextId(entry.id, taken);
      renumbered.push({ title: entry.title, from: entry.id, to });
      entry.id = to;
    }
    taken.add(entry.id);
  }
  const changes = mapVersions(versions, (_, name) => {
    const changed = entries.flatMap(({ ids: { [name]: own }, id }) =>
      own === undefined || own === id || isRepeated(name, own) ? [] : [[own, id] as const],
    );
    return new Map(changed);
  });
  return { changes, renumbered };
}

/** An id without a number, such as "search", continues as "search-2". */
function splitId(id: string): { series: string; number: number; digits: number } {
  const digits = /\d{1,9}$/.exec(id)?.[0];
  return digits === undefined
    ? { series: `${id}-`, number: 1, digits: 1 }
    : { series: id.slice(0, -digits.length), number: Number(digits), digits: digits.length };
}

function nextId(like: string, taken: ReadonlySet<string>): string {
  const { series, digits } = splitId(like);
  const highest = [...taken]
    .map(splitId)
    .reduce((most, other) => (other.series === series ? Math.max(most, other.number) : most), 0);
  return series + String(highest + 1).padStart(digits, '0');
}

/** Changes each id wherever the text names it, so that a reference follows its decision. */
export function withIds(texts: Versions<string>, changes: IdPlan['changes']): Versions<string> {
  const oldLines = new Set(splitLines(texts.base));
  return mapVersions(texts, (text, name) => {
    if (changes[name].size === 0) return text;
    const ids = [...changes[name].keys()].map((id) => id.replace(/[^\p{L}\p{N}]/gu, '[$&]'));
    const mention = new RegExp(`(?<![A-Za-z\\d])(?:${ids.join('|')})(?=[a-z]?(?![A-Za-z\\d]))`, 'g');
    // A line that is older than a decision cannot mean it.
    const changed = splitLines(text).map((line) =>
      line.replace(mention, (id) => (oldLines.has(line) && !changes.base.has(id) ? id : (changes[name].get(id) ?? id))),
    );
    return changed.join('');
  });
}
