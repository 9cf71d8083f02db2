// The result of a check, as a row.
import { t } from '@vscode/l10n';
import { canAccept, describeCheck, isHealthy, newFailures, testsRun } from '../../evidence/check-summary';
import type { LastCheck } from '../../handoff/status';
import { fromCore } from '../language/core-words';
import { ago, COLORS, type Row } from './row';

export function checkLabel(check: Omit<LastCheck, 'time' | 'current'>): string {
  if (check.outcome === 'not-run') return t('Check: not run');
  if (testsRun(check) > 0 && (check.outcome === 'passed' || (check.tests?.failed ?? 0) > 0)) {
    return t('Check: {0} of {1} pass', check.tests?.passed ?? 0, testsRun(check));
  }
  return check.outcome === 'passed' ? t('Check: exit 0, no tests seen') : t('Check: failed');
}

export function checkLooks(check: Omit<LastCheck, 'time' | 'current'>): Pick<Row, 'icon' | 'color'> {
  if (check.outcome === 'failed' && !isHealthy(check)) return { icon: 'error', color: COLORS.bad };
  return testsRun(check) > 0 ? { icon: 'pass', color: COLORS.good } : { icon: 'circle-large-outline' };
}

export function checkRow(check: LastCheck): Row {
  const fresh = newFailures(check);
  const detail =
    (check.reason && fromCore(check.reason)) ??
    (fresh.length > 0 ? fresh.slice(0, 5).join(', ') : check.failures.length > 0 ? t('only old failures') : undefined);
  return {
    ...(check.current === false && isHealthy(check) ? { icon: 'history' } : checkLooks(check)),
    key: 'check',
    label: checkLabel(check),
    description: [check.current === false && t('on older code'), detail].filter(Boolean).join(', ') || ago(check.time),
    tooltip: `${check.command ?? ''}, ${ago(check.time)}\n${fromCore(describeCheck(check, 20))}`,
    command: 'baton.showCheckOutput',
    context: canAccept(check) ? 'check.newFailures' : 'check',
  };
}
