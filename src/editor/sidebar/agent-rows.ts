// The Progress view's rows about agents: their live sessions, and their connection to Baton.
import { t } from '@vscode/l10n';
import type { Connection } from '../../agent/connect/connections';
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

export function sessionRows(sessions: readonly Metered[]): Row[] {
  // A session that was handed off has nothing to say once another has taken over.
  const shown = sessions.filter(({ session, handoff }, index) => session.live && (index === 0 || !handoff));
  return shown.map(({ session, config, level, handoff }) => {
    const tooltip = [sessionName(session), ...detailLines(session, config)].join('\n');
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
      };
    }
    const description =
      level === 'calm' ? (shown.length > 1 && session.title) || fillOf(session) : t('time to hand off');
    return { ...common, ...LOOKS[level], label: shortLabel(session), description, command: 'baton.context' };
  });
}

export function connectionRows(connections: readonly Connection[]): Row[] {
  return connections.map(({ client, missing, firedAt }) => {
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
