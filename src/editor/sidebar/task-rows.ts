// The Tasks view: each task that is at work, here or in another worktree, with its next step.
import path from 'node:path';
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { DEFAULT_TASK } from '../../notes/task/files';
import { describeSessions, type Workplace } from '../../status/overview';
import { COLORS, type Row } from './row';

export function taskRows(places: readonly Workplace[]): Row[] {
  return places.map((place) => {
    const { task, root, branch, isHere, next, needsUser, sessions } = place;
    const isShown = isHere && place.isCurrent;
    const label = task !== DEFAULT_TASK ? task : isHere ? t('Default task') : path.basename(root);
    const [agents, waiting] = [describeSessions(place), needsUser && localize(needsUser)];
    const tooltip = [
      label,
      branch !== null && t('Branch: {0}', branch),
      !isHere && t('Worktree: {0}', root),
      agents || t('No session is live.'),
      waiting,
      next !== null && t('Next: {0}', next),
      isHere ? t('Click to show this task.') : t('Click to open this worktree.'),
    ];
    const target = {
      command: 'baton.openTask',
      id: task,
      file: path.join(root, place.file),
      text: isHere ? undefined : root,
    };
    return {
      ...target,
      key: `${root} ${task}`,
      label,
      description: [waiting, agents, branch].filter(Boolean).join(' · '),
      tooltip: tooltip.filter(Boolean).join('\n'),
      icon: needsUser ? 'bell-dot' : isShown ? 'arrow-right' : isHere ? 'tasklist' : 'git-branch',
      color: needsUser ? COLORS.warning : sessions.length > 0 ? COLORS.active : undefined,
      state: isShown ? t('Current task') : undefined,
      context: isHere && task !== DEFAULT_TASK ? 'task' : undefined,
      expanded: true,
      // The editor would not expand a row that gets its first child later.
      children: () => [{ ...target, label: next ?? t('No next step yet'), state: t('Next step') }],
    };
  });
}
