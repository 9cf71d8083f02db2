// The Progress view's rows about agents: their live sessions, and their connection to Baton.
import { t } from '@vscode/l10n';
import { hasHooks, type Connection } from '../../agent/connect/connections';
import { describeUntouched } from '../../agent/connect/describe';
import { AGENTS } from '../../context/agents';
import { sessionName } from '../../context/session';
import { fromCore } from '../language/core-words';
import type { Metered } from '../meter/meter';
import { detailLines, fillOf, shortLabel } from '../meter/meter-text';
import { ago, COLORS, type Row } from './row';

const LOOKS = {
  calm: { icon: 'pulse' },
  handoff: { icon: 'warning', color: COLORS.warning },
  urgent: { icon: 'error', color: COLORS.bad },
};

export function sessionRows(sessions: readonly Metered[], pinned: string | undefined): Row[] {
  // A session that was handed off has nothing to say once another has taken over.
  const shown = sessions.filter(
    ({ session, handoff }, index) => session.live && (index === 0 || !handoff || session.id === pinned),
  );
  return shown.map(({ session, config, level, handoff }) => {
    const pin = session.id === pinned ? { icon: 'pinned', state: t('Pinned to the status bar') } : undefined;
    const tooltip = [sessionName(session), ...detailLines(session, config), pin?.state ?? []].flat().join('\n');
    const common = { key: session.id, session: session.id, tooltip };
    if (handoff) {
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
    const use = level === 'calm' ? fillOf(session) : t('time to hand off');
    // The sidebar is narrow, so the title comes first where it tells sessions apart.
    const description = (shown.length > 1 ? [session.title, use] : [use, session.title]).filter(Boolean).join(' · ');
    return { ...common, ...LOOKS[level], ...pin, label: shortLabel(session), description, command: 'baton.context' };
  });
}

export function connectionRows(connections: readonly Connection[]): Row[] {
  return connections.map((connection) => {
    const { client, missing, firedAt } = connection;
    const { name } = AGENTS[client.id];
    const common = { key: client.id, icon: 'plug', command: 'baton.doctor' };
    if (missing.length > 0) {
      const description = t('entries are missing from {0}', missing.join(', '));
      return {
        ...common,
        label: t('Connect {0} again', name),
        description,
        color: COLORS.bad,
        command: 'baton.connect',
        id: client.id,
      };
    }
    if (!hasHooks(connection)) {
      return {
        ...common,
        label: t('{0} has no hooks', name),
        description: t('git would see {0}', client.files[0].name),
        tooltip: describeUntouched(connection).map(fromCore).join('\n'),
      };
    }
    return firedAt === null
      ? {
          ...common,
          label: t('{0} hooks have not fired', name),
          tooltip: fromCore(client.whySilent),
          color: COLORS.warning,
        }
      : { ...common, label: t('{0} hooks fired', name), description: ago(firedAt) };
  });
}
