// Chooses the issues that are still open. One in an earlier entry carries forward until something closes it.
import { groupBy } from '../../base/group-by';
import { isPlaceholder } from '../vocabulary';
import { labelKey, type Closing } from './closing';
import type { Item } from './item';
import { isShort, type Notes } from './timeline';

/** An issue that this many later lists under its label leave out is taken as closed. */
const OMISSIONS = 2;
/** It takes this many lone lines, or lists in short entries, to count as one such list. */
const ASIDES = 4;

/** Those that stand outside the log, then the entries' from the newest. */
export function currentIssues({ items, groups, log }: Notes, closing: Closing): Item[] {
  const issues = items.filter(({ kind, status }) => kind === 'issue' && status !== 'done');
  const byGroup = groupBy(issues, ({ group }) => group);

  const open = issues.filter(({ entry }) => !entry);
  const listed = new Set(open.map((issue) => closing.gist(issue)));
  const laterLists = new Map<string, number>();
  const lists = groups.filter(({ kind, entry }) => kind === 'issues' && entry);
  for (const list of lists.sort((a, b) => closing.rankOf(b) - closing.rankOf(a))) {
    const label = labelKey(list);
    const omissions = laterLists.get(label) ?? 0;
    const isNewest = list.entry === log.newest;
    if (!isNewest && omissions >= OMISSIONS) continue;
    const own = byGroup.get(list) ?? [];
    // A later list that repeats a part of this one has revised it, and left out what was closed.
    const isRevised = omissions > 0 && own.some((issue) => listed.has(closing.gist(issue)));
    if (isNewest) open.push(...own);
    else if (!isRevised) open.push(...own.filter((issue) => !closing.seemsClosed(issue)));
    if (list.entry?.isOwn) continue;
    for (const issue of own) listed.add(closing.gist(issue));
    const saysNone = own.length === 0 && list.members.some(({ raw, field }) => isPlaceholder(field?.value ?? raw));
    const isList = !list.members.includes(list.node);
    if (saysNone || (isRevised && !isNewest)) laterLists.set(label, OMISSIONS);
    else laterLists.set(label, omissions + (isList && list.entry && !isShort(list.entry) ? 1 : 1 / ASIDES));
  }
  return open.filter((issue) => !closing.isTakenOver(issue) && !closing.isClosed(issue));
}
