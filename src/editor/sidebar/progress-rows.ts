// The Progress view: what is next, what needs attention, the agents' sessions, and the rest of the notes.
import { t } from '@vscode/l10n';
import { hasHooks, type Connection } from '../../agent/connect/connections';
import { describeUntouched } from '../../agent/connect/describe';
import { hasConfig } from '../../base/config';
import { localize } from '../../base/localize';
import { sessionName } from '../../context/session';
import type { Status } from '../../status/status';
import { currentSessions, type MeteredSession } from '../meter/meter';
import { detailLines, shortLabel, tokensLabel } from '../meter/meter-text';
import { canTurnOn, needsNoPrompt } from '../relay/outlook';
import { checkRow, driftRows } from './evidence-rows';
import { nextFeatureRows } from './feature-rows';
import { notesRows } from './notes-rows';
import { ago, COLORS, type Row } from './row';
import { runRows } from './run-rows';
import { fileRows, problemRows } from './source-rows';
import { resultRows, waitingRows } from './work-rows';

/** For a project without state files. Any row hides the welcome view, so its button is repeated as a row. */
export function setupRows(sessions: readonly Row[], connections: readonly Connection[]): Row[] {
  return sessions.length > 0 ? [setupRow(), ...sessions, ...connectionRows(connections)] : [];
}

function setupRow(): Row {
  return {
    label: t('Set Up Baton'),
    description: t('connect your agent'),
    icon: 'rocket',
    color: COLORS.active,
    command: 'baton.setUp',
  };
}

function privateRow(): Row {
  return {
    label: t('Private'),
    description: t('git does not see the notes'),
    tooltip: t('The notes stay on this machine, hidden from git. A handoff makes no commit.'),
    icon: 'lock',
  };
}

function operationRow(operation: string): Row {
  return {
    label: t('A {0} is in progress', operation),
    description: t('no checkpoints until it ends'),
    icon: 'git-merge',
    color: COLORS.warning,
    command: 'workbench.view.scm',
  };
}

export function progressRows(status: Status, sessions: readonly Row[], connections: readonly Connection[]): Row[] {
  const { git, check, progress } = status;
  const { next, doing, newest, rest } = notesRows(status);
  const hasSteps = next.length + doing.length > 0;
  const first = [next, doing, status.task ? [] : nextFeatureRows(status), newest].find((rows) => rows.length > 0) ?? [];
  const isUnreadable = !progress && status.sources.progress.file !== undefined;
  const isBlank = !hasSteps && newest.length + rest.length === 0 && !isUnreadable;
  const unlessFirst = (rows: Row[]): Row[] => (rows === first ? [] : rows);
  const setup = connections.length === 0 ? [setupRow()] : [];
  const hint: Row = { label: t('Add the first note'), icon: 'add', command: 'baton.note' };
  // A newcomer must not have to scroll for it. A user who has initialized the project may not want to connect.
  const isNewcomer = !hasConfig(status.project.root);
  return [
    ...(isNewcomer ? setup : []),
    ...first,
    ...problemRows(status, 'progress'),
    ...waitingRows(status.work),
    ...runRows(status.run),
    ...sessions,
    ...connectionRows(connections.filter((connection) => !isWorking(connection))),
    ...(check ? [checkRow(check)] : []),
    ...driftRows(status),
    ...(git?.operation ? [operationRow(git.operation)] : []),
    ...unlessFirst(doing),
    ...(sessions.length > 0 && !isNewcomer ? setup : []),
    ...resultRows(status.work),
    // These ask for nothing, so they give way in a short view.
    ...connectionRows(connections.filter(isWorking)),
    ...(status.project.isPrivate ? [privateRow()] : []),
    ...fileRows(status, 'progress'),
    ...(hasSteps ? [] : unlessFirst(newest)),
    ...(isBlank ? [hint] : rest),
    ...(sessions.length > 0 || isNewcomer ? [] : setup),
  ];
}

const STYLES = {
  calm: { icon: 'pulse' },
  handoff: { icon: 'warning', color: COLORS.warning },
  urgent: { icon: 'error', color: COLORS.bad },
};

export function sessionRows(sessions: readonly MeteredSession[], pinned: string | undefined): Row[] {
  const shown = currentSessions(sessions, pinned);
  return shown.map(({ session, config, level, handoff, relay }) => {
    const pin = session.id === pinned ? { icon: 'pinned', state: t('Pinned to the status bar') } : undefined;
    const tooltip = [sessionName(session), ...detailLines(session, config), pin?.state ?? []].flat().join('\n');
    const common = { key: session.id, session: session.id, tooltip };
    const isRelaying = needsNoPrompt({ relay, handoff, level });
    if (handoff && !isRelaying) {
      const description = t('{0} has handed off', session.agentName);
      return {
        ...common,
        label: t('Start Fresh Session'),
        description,
        icon: 'check',
        color: COLORS.good,
        command: 'baton.resume',
        ...pin,
      };
    }
    const relaying = handoff ? t('starting a fresh context') : t('hands off by itself');
    const use = isRelaying ? relaying : level === 'calm' ? tokensLabel(session) : t('time to hand off');
    // The sidebar is narrow, so with several sessions the title comes first.
    const description = (shown.length > 1 ? [session.title, use] : [use, session.title]).filter(Boolean).join(' · ');
    return {
      ...common,
      ...STYLES[isRelaying ? 'calm' : level],
      ...pin,
      label: shortLabel(session),
      description,
      command: 'baton.context',
    };
  });
}

function isWorking(connection: Connection): boolean {
  return connection.missing.length === 0 && hasHooks(connection) && connection.firedAt !== null;
}

function connectionRows(connections: readonly Connection[]): Row[] {
  return connections.map((connection) => {
    const { connector, missing, firedAt } = connection;
    const { name } = connector;
    const common = {
      key: connector.id,
      id: connector.id,
      icon: 'plug',
      command: 'baton.doctor',
      context: canTurnOn(connection) ? 'relay.off' : undefined,
    };
    if (missing.length > 0) {
      const description = t('entries are missing from {0}', missing.join(', '));
      return {
        ...common,
        label: t('Connect {0} again', name),
        description,
        color: COLORS.bad,
        command: 'baton.connect',
      };
    }
    if (!hasHooks(connection)) {
      return {
        ...common,
        label: t('{0} has no hooks', name),
        description: t('git would see {0}', connector.files[0].name),
        tooltip: describeUntouched(connection).map(localize).join('\n'),
      };
    }
    return firedAt === null
      ? {
          ...common,
          label: t('{0} hooks have not fired', name),
          tooltip: localize(connector.troubleshooting),
          color: COLORS.warning,
        }
      : { ...common, label: t('{0} hooks fired', name), description: ago(firedAt) };
  });
}
