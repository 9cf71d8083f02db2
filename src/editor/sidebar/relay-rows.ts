// The row that shows that the relay is on, and how far the followed session's line of relays has come.
import { t } from '@vscode/l10n';
import type { Connection } from '../../agent/connect/connections';
import { routeOf } from '../../agent/relay/route';
import { localize } from '../../base/localize';
import { andList } from '../../base/message';
import type { Journal } from '../../journal/journal';
import { relayInto, relayOutOf } from '../../sessions/relays';
import type { MeteredSession } from '../meter/meter';
import { COLORS, type Row } from './row';

/** `sessions` are the folder's, with the one that the user follows first. */
export function relayRows(
  connections: readonly Connection[],
  sessions: readonly Pick<MeteredSession, 'session' | 'relay' | 'handoff'>[],
  journal: Journal | undefined,
): Row[] {
  const connectors = connections.filter(({ relays }) => relays).map(({ connector }) => connector);
  if (connectors.length === 0) return [];
  const agents = connectors.flatMap((connector) => connector.agents).filter((agent) => routeOf(agent));
  const current = sessions.find(({ session, relay }) => agents.includes(session.agent) && relay?.state !== 'arrived');
  const live = current?.session.live ? current.session : undefined;
  const last = current && relayOutOf(current.session.id, journal)?.data;
  const why = current?.relay?.why ?? (last?.state === 'declined' ? last.why : undefined);
  const reason = why === undefined ? undefined : localize(why);
  const names = localize(andList(connectors.map(({ name }) => name)));
  const number = live && (relayInto(live.id, journal)?.data.number ?? 1);
  const isStopped = current?.relay?.state === 'stopped';
  const running = number === undefined ? t('Relay on') : t('Relay on, session {0}', number);
  const stopped = number === undefined ? t('The relay stopped.') : t('The relay stopped in session {0}.', number);
  return [
    {
      key: 'relay',
      label: isStopped ? t('Relay stopped') : running,
      description: reason ?? live?.agentName ?? names,
      tooltip: [
        ...(reason === undefined ? [] : [`${stopped} ${reason}`]),
        t('After a handoff at the threshold, {0} goes on in a fresh context without asking you.', names),
        t('Click to see the sessions in the report.'),
      ].join('\n'),
      icon: reason === undefined ? 'sync' : 'sync-ignored',
      ...(reason !== undefined && { state: stopped }),
      // After a handoff, a stop is how a task ends, and the session's row says what to do.
      ...(isStopped && !current.handoff && { color: COLORS.warning }),
      command: 'baton.report',
      context: 'relay.on',
      // With several agents, the switch asks which.
      id: connectors.length === 1 ? connectors[0]?.id : undefined,
    },
  ];
}
