// The rows for the check's result, the guard's violations and drift.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { canAccept, describeCheck, isHealthy, newFailures, testsRun } from '../../evidence/check-result';
import type { Drift } from '../../evidence/drift/drift';
import type { Violation } from '../../evidence/guard/compare';
import type { CheckRecord } from '../../journal/evidence-records';
import type { LastCheck, Status } from '../../status/status';
import { ago, COLORS, type Row } from './row';

export function checkLabel(check: CheckRecord): string {
  if (check.outcome === 'not-run') return t('Check: not run');
  if (testsRun(check) > 0 && (check.outcome === 'passed' || (check.tests?.failed ?? 0) > 0)) {
    return t('Check: {0} of {1} pass', check.tests?.passed ?? 0, testsRun(check));
  }
  return check.outcome === 'passed' ? t('Check: exit 0, no tests seen') : t('Check: failed');
}

export function checkStyle(check: CheckRecord): Pick<Row, 'icon' | 'color'> {
  if (check.outcome === 'failed' && !isHealthy(check)) return { icon: 'error', color: COLORS.bad };
  return testsRun(check) > 0 ? { icon: 'pass', color: COLORS.good } : { icon: 'circle-large-outline' };
}

export function checkReason({ reason }: CheckRecord): string | undefined {
  if (reason === null) return undefined;
  return reason === 'cancelled' ? t('cancelled') : localize(reason);
}

export function checkRow(check: LastCheck): Row {
  const fresh = newFailures(check);
  const failures =
    fresh.length > 0 ? fresh.slice(0, 5).join(', ') : check.failures.length > 0 && t('only old failures');
  const detail = checkReason(check) ?? failures;
  return {
    ...(check.current === false && isHealthy(check) ? { icon: 'history' } : checkStyle(check)),
    key: 'check',
    label: checkLabel(check),
    description: [check.current === false && t('on older code'), detail].filter(Boolean).join(', ') || ago(check.time),
    tooltip: `${check.command ?? ''}, ${ago(check.time)}\n${localize(describeCheck(check, 20))}`,
    command: 'baton.showCheckOutput',
    context: canAccept(check) ? 'check.newFailures' : 'check',
  };
}

const MAX_UNGROUPED = 3;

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
  const style = { icon: 'shield', color: COLORS.bad, context: 'violation', state: t('Violation') };
  const rows = violations.map(({ kind, title, message, line }): Row => ({
    ...style,
    label: violationLabel(kind, title),
    tooltip: `${localize(message)}\n${t('Repair restores the entries. Accept records that the change was intended.')}`,
    file,
    line,
  }));
  if (rows.length <= MAX_UNGROUPED) return rows;
  return [{ ...style, key: 'violations', label: t('{0} violations in the list', rows.length), children: () => rows }];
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
  const style = { icon: 'warning', color: COLORS.warning };
  const rows = drift.map((found): Row => ({
    ...style,
    label: driftLabel(found),
    description: localize(found.remedy),
    tooltip: `${localize(found.message)}\n${localize(found.remedy)}`,
    state: t('Drift'),
    context: found.kind === 'stale-notes' ? 'drift.stale' : undefined,
    file: found.file,
    line: found.line,
  }));
  const unfinished: Row = {
    ...style,
    label: t('A restore was interrupted'),
    description: t('click to finish it'),
    command: 'baton.continueRestore',
    context: 'restore.interrupted',
  };
  // Group many outdated claims, which would otherwise push the notes off screen.
  const outdated = rows.filter(({ context }) => context === undefined);
  const group = {
    ...style,
    key: 'drift',
    label: t('{0} outdated claims', outdated.length),
    state: t('Drift'),
    children: () => outdated,
  };
  const shown = outdated.length > MAX_UNGROUPED ? [...rows.filter((row) => !outdated.includes(row)), group] : rows;
  return [...(interrupted ? [unfinished] : []), ...shown];
}

function driftLabel({ kind, subject }: Drift): string {
  return {
    'stale-notes': subject === '1' ? t('Notes are 1 commit behind') : t('Notes are {0} commits behind', subject),
    'missing-commit': t('No commit {0}', subject),
    'foreign-commit': t('Not on this branch: {0}', subject),
    'missing-path': t('Gone: {0}', subject),
    'test-claim': t('The check contradicts “{0}”', subject),
    'all-done': t('Features fail, despite “{0}”', subject),
  }[kind];
}
