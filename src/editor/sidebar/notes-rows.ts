// The rows for the progress notes and the decision log.
import { t } from '@vscode/l10n';
import { DAY_MS } from '../../base/duration';
import type { Decision } from '../../notes/decisions/read';
import { toolOf } from '../../notes/find/names';
import type { PackageNotes } from '../../notes/find/packages';
import { isOld } from '../../notes/history/ages';
import { plainText, withoutPercent } from '../../notes/outline/inline';
import type { Node } from '../../notes/outline/node';
import type { Item } from '../../notes/progress/item';
import type { Progress } from '../../notes/progress/read';
import { isWrittenByBaton } from '../../notes/progress/state';
import { topicsOf, type Topic } from '../../notes/progress/topics';
import { notesInUse } from '../../notes/state-files';
import type { Status } from '../../status/status';
import { ago, groupRow, type Row } from './row';
import { sourceRows } from './source-rows';

/** Returns separate parts, because the view puts other rows between them. */
export function notesRows(status: Status): Record<'next' | 'doing' | 'newest' | 'rest', Row[]> {
  const { current } = status;
  const notes = notesInUse(status);
  const group = (label: string, items: readonly Item[], options?: Partial<ItemGroup>): Row[] =>
    itemGroupRows({
      label,
      items,
      showsFile: notes.length > 1 || items.some(({ file }) => !notes.some((own) => own.file === file)),
      ...options,
    });
  // Another tool's step must be closed in that tool. For a user's own file, the command asks where to write.
  const contextOf = ({ file }: Item): string | undefined =>
    file === status.ownNotes.file || toolOf(file) === undefined ? 'step' : undefined;
  const steps = { showsAge: true, contextOf };
  const [goal] = current.goal;
  // The template's "not recorded" is no note, and the check has a row of its own.
  const isStatusLine = (item: Item): boolean =>
    item.kind === 'state' && notes.some((own) => own.file === item.file && isWrittenByBaton(own, item));
  const newest = current.newest.filter((item) => item.kind !== 'goal' && !isStatusLine(item));
  return {
    next: group(t('Next'), current.next, { ...steps, isOpen: true }),
    doing: group(t('In progress'), current.doing, { ...steps, isOpen: true }),
    newest: group(t('Latest notes'), newest, { showsAge: true, isOpen: true }),
    rest: [
      ...(goal ? [{ label: goal.text, icon: 'target', state: t('Goal'), file: goal.file, line: goal.line }] : []),
      ...group(t('Still open'), current.stillOpen, steps),
      ...group(t('Known issues'), current.issues, steps),
      ...group(t('Rules'), current.rules),
      ...group(t('Lessons'), current.lessons),
      ...group(t('Done'), current.latestDone),
      ...groupRow(t('Packages'), status.packages, packageRow, notes.length === 0),
      ...notes.flatMap(outlineRows),
    ],
  };
}

function packageRow({ folder, file, next }: PackageNotes): Row {
  return { label: folder, description: next?.text, icon: 'package', file, line: next?.line };
}

function outlineRows(progress: Progress): Row[] {
  const { file, items } = progress;
  const expanded = items.every(({ kind }) => kind === 'note');
  const topicRow = ({ text, line, children }: Topic): Row => ({
    label: text,
    file,
    line,
    children: children.length > 0 ? () => children.map(topicRow) : undefined,
  });
  const topics = topicsOf(progress);
  if (topics.length === 0) return [];
  return [
    { key: `outline ${file}`, label: t('Outline'), description: file, expanded, children: () => topics.map(topicRow) },
  ];
}

export interface ItemGroup {
  label: string;
  items: readonly Item[];
  /** The group starts expanded, and shows its first few items. */
  isOpen?: boolean;
  /** Steps and issues go stale. Lessons, rules and finished work do not. */
  showsAge?: boolean;
  showsFile: boolean;
  contextOf?: (item: Item) => string | undefined;
}

/** At 1280 by 720 the view has eight rows, and the rows that need attention must also fit. */
const OPEN_ROWS = 3;
/** Notes that are unchanged for this long are old, even if no session has run since. */
const QUIET_MS = 7 * DAY_MS;

/** The heading repeats the age and the file, because long rows are truncated. An empty group is not shown. */
function itemGroupRows({ label, items, isOpen = false, showsAge, showsFile, contextOf }: ItemGroup): Row[] {
  if (items.length === 0) return [];
  const remarks = (about: readonly Item[]): (string | undefined)[] => [
    showsAge ? ageOf(about) : undefined,
    showsFile ? [...new Set(about.map(({ file }) => file))].join(', ') : undefined,
  ];
  const rowOf = (item: Item): Row => ({ ...itemRow(item, remarks([item])), context: contextOf?.(item) });
  const shown = isOpen && items.length > OPEN_ROWS ? OPEN_ROWS - 1 : items.length;
  const more: Row = {
    key: 'more',
    label: t('{0} more', items.length - shown),
    children: () => items.slice(shown).map(rowOf),
  };
  return [
    {
      label,
      description: joined([String(items.length), ...remarks(items)]),
      expanded: isOpen,
      children: () => [...items.slice(0, shown).map(rowOf), ...(shown < items.length ? [more] : [])],
    },
  ];
}

function itemRow({ text, raw, file, line, node, group, written }: Item, remarks: (string | undefined)[]): Row {
  const label = withoutPercent(text);
  const place = `${file}:${line}`;
  return {
    label,
    description: joined([/\d+ ?%/.exec(text.slice(label.length))?.[0], ...remarks]),
    tooltip: `${text}\n${written === null ? place : t('{0}, written {1}', place, ago(written))}`,
    file,
    line,
    text: raw,
    children: node === group?.node ? undefined : detailsOf(file, node),
  };
}

function detailsOf(file: string, node: Node): Row['children'] {
  const details = node.children.filter(({ raw }) => raw);
  if (details.length === 0) return undefined;
  return () =>
    details.map((child) => ({
      label: plainText(child.raw),
      icon: child.box?.toLowerCase() === 'x' ? 'check' : undefined,
      file,
      line: child.first + 1,
      children: detailsOf(file, child),
    }));
}

/** Undefined if no item is old. */
function ageOf(items: readonly Item[]): string | undefined {
  const ages = items.flatMap(({ age }) => age ?? []).sort((a, b) => a - b);
  const [least = 0, most = 0] = [ages[0], ages.at(-1)];
  if (isOld({ age: most })) return least === most ? t('{0} sessions old', most) : t('up to {0} sessions old', most);
  const latest = items.reduce((time, { written }) => (written !== null && written > time ? written : time), '');
  return Date.now() - Date.parse(latest) > QUIET_MS ? ago(latest) : undefined;
}

function joined(parts: readonly (string | undefined)[]): string | undefined {
  return parts.filter(Boolean).join(' · ') || undefined;
}

export function decisionRows(status: Status): Row[] {
  return [...sourceRows(status, 'decisions'), ...(status.decisions?.newestFirst ?? []).map(decisionRow)];
}

function decisionRow({ id, title, date, reason, rejected, constraints, superseded, file, line }: Decision): Row {
  const details = [
    ...(reason ? [{ label: t('Why: {0}', reason), icon: 'comment' }] : []),
    ...rejected.map((text) => ({ label: t('Rejected: {0}', text), icon: 'close' })),
    ...constraints.map((text) => ({ label: t('Constraint: {0}', text), icon: 'lock-small' })),
  ];
  return {
    label: superseded ? t('Superseded: {0}', title) : title,
    description: date ?? undefined,
    tooltip: [[id, title, date].filter(Boolean).join(' · '), ...details.map(({ label }) => label)].join('\n'),
    icon: superseded ? 'circle-slash' : 'law',
    color: superseded ? 'disabledForeground' : undefined,
    context: superseded ? undefined : 'decision',
    text: id ?? title,
    file,
    line,
    children: details.length > 0 ? () => details.map((detail) => ({ ...detail, file, line })) : undefined,
  };
}
