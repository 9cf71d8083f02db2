// The menu of the status bar item, and its commands.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { agentById, AGENTS } from '../../adapters/registry';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { orList } from '../../base/message';
import { sessionName } from '../../context/session';
import { makesCommits } from '../../git/project';
import { compactPrompt } from '../../handoff/prompts';
import { readStateFiles } from '../../notes/state-files';
import { saveBeforeCompact } from '../../sessions/quotes';
import { meterFacts } from '../context-keys';
import { withoutIcons } from '../escape';
import type { MeteredSession } from '../meter/meter';
import { tokensLabel, usageLabel } from '../meter/meter-text';
import type { Command, Services } from '../services';
import { ago, type Target } from '../sidebar/row';
import { copyForAgent } from './agent-prompt';
import { pick } from './input';

export function sessionItem(metered: MeteredSession): vscode.QuickPickItem & { metered: MeteredSession } {
  const { session, folder } = metered;
  return {
    label: withoutIcons(sessionName(session)),
    description: usageLabel(session),
    detail: withoutIcons(`${folder.name} · ${session.id.slice(0, 8)} · ${ago(session.lastActive)}`),
    metered,
  };
}

function liveSession({ meter }: Services, target: Target): MeteredSession {
  const metered = meter.live.find(({ session }) => session.id === target.session) ?? meter.shown;
  if (!metered) {
    const message = t(
      'No agent’s session is live in this workspace. If one is, set {0} to its folder.',
      localize(orList(AGENTS.flatMap(({ home }) => (home.setting ? `baton.${home.setting}` : [])))),
    );
    throw new BatonError('usage', message);
  }
  return metered;
}

export const sessionMenu: Command = async (services, target) => {
  const { session, folder } = liveSession(services, target);
  const commits = folder.status?.project.repo && makesCommits(folder.status.project);
  const title = withoutIcons(`${sessionName(session)}: ${usageLabel(session)}, ${tokensLabel(session)}`);
  const pin = {
    label: `$(pin) ${t('Pin a Session…')}`,
    detail: t('Choose which session the status bar shows.'),
    command: 'baton.pinSession',
  };
  const { command } = await pick(
    [
      {
        label: `$(arrow-swap) ${t('Hand Off')}`,
        detail: commits
          ? t('The work will outlast this session: check, write the notes, commit, and start fresh.')
          : t('The work will outlast this session: check, write the notes, and start fresh.'),
        command: 'baton.handoff',
      },
      {
        label: `$(fold) ${t('Compact')}`,
        detail: t('A short pause: take a snapshot, then compact in a way that keeps the reasons.'),
        command: 'baton.compact',
      },
      ...(meterFacts(services.meter).canPin ? [pin] : []),
    ],
    { title, ignoreFocusOut: false },
  );
  await vscode.commands.executeCommand(command, { session: session.id });
};

export const compactSession: Command = async (services, target) => {
  const { session, folder } = liveSession(services, target);
  const project = await folder.open();
  await saveBeforeCompact(project, session);
  const { compact } = agentById(session.agent);
  const name = session.agentName;
  const message = compact?.takesInstruction
    ? t('A /compact instruction is copied. Paste it into {0}.', name)
    : compact
      ? t('An instruction is copied. Send it to {0}, then run {1}.', name, compact.command)
      : t('An instruction is copied. Send it to {0}, then have it compact.', name);
  await copyForAgent(services, compactPrompt(await readStateFiles(project), session), message);
};

export const pinSession: Command = async ({ meter }) => {
  const follow = { label: `$(history) ${t('The most recently active session')}`, metered: undefined };
  const { metered } = await pick([...meter.live.map(sessionItem), follow], {
    title: t('Pin a Session'),
    placeHolder: t('What should the status bar show?'),
  });
  await meter.pin(metered?.session.id);
};
