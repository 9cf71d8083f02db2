// The Progress view: what is next, what needs attention, then the rest of the notes.
import { t } from '@vscode/l10n';
import type { Connection } from '../../agent/connect/connections';
import type { Status } from '../../handoff/status';
import { connectionRows } from './agent-rows';
import { checkRow } from './check-row';
import { nextFeatureRows } from './feature-rows';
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
  const { next, doing, newest, rest } = notesRows(status);
  const hasSteps = next.length + doing.length > 0;
  const first = [next, doing, nextFeatureRows(status), newest].find((rows) => rows.length > 0) ?? [];
  const isUnreadable = !progress && status.sources.progress.file !== undefined;
  const isBlank = !hasSteps && newest.length + rest.length === 0 && !isUnreadable;
  const unlessFirst = (rows: Row[]): Row[] => (rows === first ? [] : rows);
  const hint: Row = { label: t('Add the first note'), icon: 'add', command: 'baton.note' };
  return [
    ...first,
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
    ...unlessFirst(doing),
    ...resultRows(status.work),
    ...(hasSteps ? [] : unlessFirst(newest)),
    ...(isBlank ? [hint] : rest),
  ];
}
