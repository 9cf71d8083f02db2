// Starts the relays of an agent that lives in the editor's own panel, where no hook can open a fresh session.
import * as vscode from 'vscode';
import { agentById } from '../../adapters/registry';
import { relayPrompt } from '../../agent/relay/prompt';
import { routeOf } from '../../agent/relay/route';
import { cancelRelay, declineRelay, startRelay } from '../../agent/relay/start';
import { textOfError } from '../../base/errors';
import { msg, sentences, type Text } from '../../base/message';
import { readJournal } from '../../journal/journal';
import { relayOutOf, type Relay } from '../../sessions/relays';
import { EDITOR } from '../agent-panel';
import { announceHandoff, type AlertHistory } from '../alerts';
import type { Meter, MeteredSession } from '../meter/meter';
import { repeat } from '../repeat';

const POLL_MS = 500;
/** After this long the user has turned to something else, and a chat that opened by itself would interrupt that. */
const LATEST_START_MS = 5 * 60_000;

export function startPanelRelays(
  meter: Meter,
  alerts: AlertHistory,
  storage: vscode.Uri | undefined,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const loadedAt = Date.now();

  async function advance(metered: MeteredSession): Promise<void> {
    const { session, folder } = metered;
    const { project, journal } = folder.status ?? {};
    const due = relayOutOf(session.id, journal);
    if (!storage || !project || due?.data.state !== 'due' || routeOf(session.agent)?.trigger.by !== 'editor') return;
    if (!session.live || session.busy || metered.relay?.state === 'stopped') return;
    const { panel } = agentById(session.agent);
    if (!panel?.relay?.isInWindow(storage.fsPath, session.id)) return;

    const handedOffAt = Date.parse(journal?.latest('handoff', session.id)?.time ?? due.time);
    const turn = await panel.relay.turnAt(session.transcript, handedOffAt);
    if (turn === 'cancelled') await cancelRelay(project, session.id);
    if (turn === 'cancelled' || !due.data.hasTurnEnded) return;
    const stale = whyStale(due, loadedAt);
    if (stale) {
      // The folder's status may be a moment behind.
      const latest = relayOutOf(session.id, await readJournal(project));
      if (latest?.id === due.id) await declineRelay(project, due, stale);
      return;
    }
    if (turn === 'running') return;

    const relay = await startRelay(project, session.id);
    if (relay?.data.state !== 'started') return;
    try {
      const prompt = await relayPrompt(relay.data);
      await panel.relay.prepare(EDITOR, session.transcript);
      await panel.open(EDITOR, prompt);
    } catch (error) {
      const why = sentences(msg`The new chat could not be opened.`, textOfError(error));
      // A failure is shown even if notifications are off.
      await announceHandoff({ ...metered, relay: { state: 'stopped', why } }, relay.key ?? relay.id, alerts);
      await declineRelay(project, relay, why);
    }
  }

  return repeat(POLL_MS, log, async () => {
    if (vscode.workspace.isTrusted) for (const metered of meter.sessions) await advance(metered);
  });
}

function whyStale({ time }: Relay, loadedAt: number): Text | undefined {
  if (Date.parse(time) < loadedAt) return msg`The window was closed or reloaded before the new chat began.`;
  return Date.now() - Date.parse(time) > LATEST_START_MS ? msg`The fresh context did not begin.` : undefined;
}
