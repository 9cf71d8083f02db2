// The Progress view's rows about a run.
import { t } from '@vscode/l10n';
import { describeDuration } from '../../base/duration';
import { localize } from '../../base/localize';
import { describeCost, hasEnded, ROLE_NAMES, type RunView } from '../../work/latest-run';
import { COLORS, type Row } from './row';

export function runRows(run: RunView | undefined): Row[] {
  if (!run || run.merged) return [];
  const { id, state, reason, isLive } = run;
  const style = {
    working: { label: t('Run: working'), icon: 'sync~spin' },
    'waiting-for-result': { label: t('Run: waiting'), icon: 'watch' },
    'waiting-for-user': { label: t('Run: waiting for you'), icon: 'question', color: COLORS.warning },
    paused: { label: t('Run: paused'), icon: 'debug-pause' },
    stopped: { label: t('Run: stopped'), icon: 'debug-stop', color: COLORS.warning },
    done: { label: t('Run: done'), icon: 'pass-filled', color: COLORS.good },
  }[state];
  const context = isLive ? 'run.live' : hasEnded(run) ? `run.${state}` : 'run.halted';
  return [
    { ...style, key: id, description: localize(reason), context, expanded: true, children: () => detailRows(run) },
  ];
}

function detailRows(run: RunView): Row[] {
  const { plan, step, features, sessions, percent, costUsd, elapsedMs, aside, denials, dropped = {} } = run;
  const spent = [localize(describeDuration(elapsedMs)), costUsd !== null && describeCost(costUsd)];
  const role = step && step.role !== 'coder' && localize(ROLE_NAMES[step.role]);
  const feature = step?.feature && { label: step.feature.title, description: step.feature.id };
  const action = (label: string, icon: string, command: string): Row => ({ label, icon, command });
  return [
    ...(feature ? [{ ...feature, key: 'feature', icon: 'arrow-circle-right', color: COLORS.active }] : []),
    {
      key: 'session',
      label: t('Session {0} of {1}', sessions, plan.limits.sessions),
      description: [role, percent !== null && t('context {0}%', percent)].filter(Boolean).join(', '),
      icon: 'pulse',
    },
    {
      key: 'count',
      label: t('{0} of {1} verified', features.verified, features.total),
      description: spent.filter(Boolean).join(', '),
      icon: 'verified',
    },
    ...aside.map(({ key, title, reason }) => ({
      key,
      label: t('Set aside: {0}', title),
      description: localize(reason),
      icon: 'debug-step-over',
      color: COLORS.warning,
    })),
    ...denials.slice(-3).map((what) => ({
      label: t('Denied: {0}', what),
      icon: 'shield',
      color: COLORS.warning,
      command: 'baton.showRunLog',
    })),
    ...Object.entries(dropped).map(([reason, count]) => ({
      key: reason,
      label: t('Thinking blocks dropped: {0}', count),
      description: reason,
      icon: 'warning',
      color: COLORS.warning,
      command: 'baton.showRun',
    })),
    action(t('Show Log'), 'output', 'baton.showRunLog'),
    ...(run.isLive || run.base === null
      ? []
      : [
          action(t('Show Summary'), 'book', 'baton.showRun'),
          action(t('Review Changes'), 'diff-multiple', 'baton.reviewRun'),
          action(t('Merge'), 'git-merge', 'baton.mergeRun'),
        ]),
  ];
}
