// The Progress view's rows about a run.
import { t } from '@vscode/l10n';
import { describeDuration } from '../../base/duration';
import { describeCost, hasEnded, type RunView } from '../../work/run';
import { fromCore } from '../language/core-words';
import { COLORS, type Row } from './row';

export function runRows(run: RunView | undefined): Row[] {
  if (!run || run.merged) return [];
  const { id, state, reason, isLive } = run;
  const looks = {
    working: { label: t('Run: working'), icon: 'sync~spin' },
    'waiting-for-result': { label: t('Run: waiting'), icon: 'watch' },
    'waiting-for-user': { label: t('Run: waiting for you'), icon: 'question', color: COLORS.warning },
    paused: { label: t('Run: paused'), icon: 'debug-pause' },
    stopped: { label: t('Run: stopped'), icon: 'debug-stop', color: COLORS.warning },
    done: { label: t('Run: done'), icon: 'pass-filled', color: COLORS.good },
  }[state];
  const context = isLive ? 'run.live' : hasEnded(run) ? `run.${state}` : 'run.halted';
  return [
    { ...looks, key: id, description: fromCore(reason), context, expanded: true, children: () => detailRows(run) },
  ];
}

function detailRows({
  plan,
  step,
  features,
  sessions,
  percent,
  costUsd,
  elapsedMs,
  aside,
  denials,
  dropped = {},
  isLive,
  base,
}: RunView): Row[] {
  const spent = [fromCore(describeDuration(elapsedMs)), ...(costUsd === null ? [] : [describeCost(costUsd)])].join(
    ', ',
  );
  const role = step && step.role !== 'coder' ? fromCore(step.role) : undefined;
  const action = (label: string, icon: string, command: string): Row => ({ label, icon, command });
  return [
    ...(step?.feature
      ? [
          {
            key: 'feature',
            label: step.feature.title,
            description: step.feature.id,
            icon: 'arrow-circle-right',
            color: COLORS.active,
          },
        ]
      : []),
    {
      key: 'session',
      label: t('Session {0} of {1}', sessions, plan.limits.sessions),
      description: [role, percent !== null && t('context {0}%', percent)].filter(Boolean).join(', '),
      icon: 'pulse',
    },
    {
      key: 'count',
      label: t('{0} of {1} verified', features.verified, features.total),
      description: spent,
      icon: 'verified',
    },
    ...aside.map(({ key, title, reason }) => ({
      key,
      label: t('Set aside: {0}', title),
      description: fromCore(reason),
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
    ...(isLive || base === null
      ? []
      : [
          action(t('Show Summary'), 'book', 'baton.showRun'),
          action(t('Review Changes'), 'diff-multiple', 'baton.reviewRun'),
          action(t('Merge'), 'git-merge', 'baton.mergeRun'),
        ]),
  ];
}
