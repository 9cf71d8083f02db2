// The items of the progress notes as rows, with their age and their file.
import { t } from '@vscode/l10n';
import { DAY_MS } from '../../base/duration';
import { isOld } from '../../notes/history/ages';
import { plainText, withoutPercent } from '../../notes/outline/inline';
import type { Node } from '../../notes/outline/node';
import type { Item } from '../../notes/progress/item';
import { ago, type Row } from './row';

export interface ItemGroup {
  label: string;
  items: readonly Item[];
  /** It starts open, with its first few items. */
  isOpen?: boolean;
  /** Steps and issues go stale. Lessons, rules and finished work do not. */
  showsAge?: boolean;
  showsFile: boolean;
  contextOf?: (item: Item) => string | undefined;
}

/** At 1280 by 720 the view has eight rows, and what needs attention must be in sight too. */
const OPEN_ROWS = 3;
/** Notes that nobody has touched for this long are old, although no session has written since. */
const QUIET_MS = 7 * DAY_MS;

/** The sidebar cuts a long row's end off, so the heading repeats the age and the file. An empty group is not shown. */
export function itemGroupRows({ label, items, isOpen = false, showsAge, showsFile, contextOf }: ItemGroup): Row[] {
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

/** Undefined if none of them is old. */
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
