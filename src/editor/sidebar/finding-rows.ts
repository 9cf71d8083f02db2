// What the guard and the search for drift have found, each with its remedy.
import { t } from '@vscode/l10n';
import type { Drift } from '../../evidence/drift/drift';
import type { Violation } from '../../evidence/guard/compare';
import type { Status } from '../../handoff/status';
import { fromCore } from '../language/core-words';
import { COLORS, type Row } from './row';

const LISTED_OPENLY = 3;

export function retirementRows({ guard }: Status): Row[] {
  return (guard?.retirements ?? []).map(({ feature, title, status, why, line }) => ({
    label: status === 'blocked' ? t('Mark as blocked? {0}', title) : t('Retire? {0}', title),
    description: why,
    icon: 'question',
    color: COLORS.warning,
    context: 'retirement',
    state: t('Proposed'),
    key: `retirement ${feature}`,
    id: feature,
    file: guard?.file,
    line,
  }));
}

export function violationRows({ guard }: Status): Row[] {
  if (!guard || guard.violations.length === 0) return [];
  const { file, violations } = guard;
  const looks = { icon: 'shield', color: COLORS.bad, context: 'violation', state: t('Violation') };
  const rows = violations.map(({ kind, title, message, line }): Row => ({
    ...looks,
    label: violationLabel(kind, title),
    tooltip: `${fromCore(message)}\n${t('Repair restores the entries. Accept records that the change was meant.')}`,
    file,
    line,
  }));
  if (rows.length <= LISTED_OPENLY) return rows;
  return [{ ...looks, key: 'violations', label: t('{0} violations in the list', rows.length), children: () => rows }];
}

function violationLabel(kind: Violation['kind'], title: string): string {
  return {
    deleted: t('Deleted: {0}', title),
    edited: t('Reworded: {0}', title),
    reordered: t('Moved: {0}', title),
    'check-changed': t('Command changed: {0}', title),
    'set-aside': t('Set aside: {0}', title),
  }[kind];
}

export function driftRows({ drift, interrupted }: Status): Row[] {
  const looks = { icon: 'warning', color: COLORS.warning };
  const rows = drift.map((found): Row => ({
    ...looks,
    label: labelOf(found),
    description: fromCore(found.remedy),
    tooltip: `${fromCore(found.message)}\n${fromCore(found.remedy)}`,
    state: t('Drift'),
    context: found.kind === 'stale-notes' ? 'drift.stale' : undefined,
    file: found.file,
    line: found.line,
  }));
  const unfinished: Row = {
    ...looks,
    label: t('A restore was interrupted'),
    description: t('click to finish it'),
    command: 'baton.continueRestore',
    context: 'restore.interrupted',
  };
  // Old notes can name a dozen commits, which would push the notes themselves out of sight.
  const outdated = rows.filter(({ context }) => context === undefined);
  const group = {
    ...looks,
    key: 'drift',
    label: t('{0} outdated claims', outdated.length),
    state: t('Drift'),
    children: () => outdated,
  };
  const shown = outdated.length > LISTED_OPENLY ? [...rows.filter((row) => !outdated.includes(row)), group] : rows;
  return [...(interrupted ? [unfinished] : []), ...shown];
}

function labelOf({ kind, subject }: Drift): string {
  return {
    'stale-notes': subject === '1' ? t('Notes are 1 commit behind') : t('Notes are {0} commits behind', subject),
    'missing-commit': t('No commit {0}', subject),
    'foreign-commit': t('Not on this branch: {0}', subject),
    'missing-path': t('Gone: {0}', subject),
    'test-claim': t('The check contradicts “{0}”', subject),
    'all-done': t('Features fail, despite “{0}”', subject),
  }[kind];
}
