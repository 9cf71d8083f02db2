// The Progress view: what needs attention, then the notes.
import { t } from '@vscode/l10n';
import type { Connection } from '../../agent/connect/connections';
import type { Status } from '../../handoff/status';
import { connectionRows } from './agent-rows';
import { checkRow } from './check-row';
import { driftRows } from './finding-rows';
import { notesRows } from './notes-rows';
import { COLORS, type Row } from './row';
import { runRows } from './run-rows';
import { sourceRows } from './source-rows';
import { resultRows, waitingRows } from './work-rows';

/** For a project without state files. Any row hides the welcome view, so its button becomes one too. */
export function newcomerRows(sessions: readonly Row[]): Row[] {
  const init: Row = {
    label: t('Initialize Baton'),
    description: t('notes that every new session reads'),
    icon: 'add',
    command: 'baton.init',
  };
  return sessions.length > 0 ? [...sessions, init] : [];
}

function privateRow(): Row {
  return {
    label: t('Private'),
    description: t('git does not see the notes'),
    tooltip: t('The notes stay on this machine, unseen by git. A handoff makes no commit.'),
    icon: 'lock',
  };
}

export function progressRows(status: Status, sessions: readonly Row[], connections: readonly Connection[]): Row[] {
  const { git, check, progress } = status;
  const notes = progress ? notesRows(progress) : [];
  const hint: Row = { label: t('Add the first note'), icon: 'add', command: 'baton.note' };
  return [
    ...sourceRows(status, 'progress'),
    ...waitingRows(status.work),
    ...runRows(status.run),
    ...sessions,
    ...connectionRows(connections),
    ...(status.project.isPrivate ? [privateRow()] : []),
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
