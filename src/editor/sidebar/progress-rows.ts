// The Progress view: what needs attention, then the notes.
import { t } from '@vscode/l10n';
import type { Connection } from '../../agent/connect/connections';
import type { Status } from '../../handoff/status';
import type { Metered } from '../meter/meter';
import { connectionRows, sessionRows } from './agent-rows';
import { checkRow } from './check-row';
import { driftRows } from './finding-rows';
import { notesRows } from './notes-rows';
import { COLORS, type Row } from './row';
import { runRows } from './run-rows';
import { sourceRows } from './source-rows';
import { resultRows, waitingRows } from './work-rows';

export function progressRows(status: Status, sessions: readonly Metered[], connections: readonly Connection[]): Row[] {
  const { git, check, progress } = status;
  const notes = progress ? notesRows(progress) : [];
  const hint: Row = { label: t('Add the first note'), icon: 'add', command: 'baton.note' };
  return [
    ...sourceRows(status, 'progress'),
    ...waitingRows(status.work),
    ...runRows(status.run),
    ...sessionRows(sessions),
    ...connectionRows(connections),
    ...(check ? [checkRow(check)] : []),
    ...driftRows(status),
    ...(git?.operation
      ? [
          {
            label: t('A {0} is in progress', git.operation),
            description: t('no checkpoints until it ends'),
            icon: 'git-merge',
            color: COLORS.warning,
            command: 'workbench.view.scm',
          },
        ]
      : []),
    ...resultRows(status.work),
    ...(notes.length > 0 || (!progress && status.sources.progress.file !== undefined) ? notes : [hint]),
  ];
}
