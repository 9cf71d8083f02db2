// Set Up: initializes a project and connects its agent, from one screen.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Connector } from '../../adapters/connector';
import { agentById } from '../../adapters/registry';
import { rankConnectors } from '../../agent/connect/seen';
import { applyEverywhere, planConnectEverywhere } from '../../agent/connect/worktrees';
import { findExecutable } from '../../base/executable';
import { recordNotes } from '../../evidence/notes-record';
import { initProject } from '../../init/init';
import { detectToolchain } from '../../init/toolchain';
import { readStateFiles } from '../../notes/state-files';
import { TEMPLATE_LANGUAGES } from '../../notes/templates';
import { notesToOffer } from '../../notes/write';
import type { Folder } from '../folder';
import { commandAction, notify } from '../notify';
import type { Command, Services } from '../services';
import type { SetupForm } from '../setup/page';
import { filesIn, staysWithin } from '../setup/plan';
import { askForSetup } from '../setup/screen';
import { chooseFolder } from './choose';
import { announceConnected, connectAgent } from './connect';
import { orCancel } from './input';
import { requireSaved } from './preconditions';

export const setUp: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const shown = orCancel(await askForSetup(await formFor(services, folder), services.media));
  const files = filesIn(shown);
  await requireSaved(folder, files);
  await initProject(await folder.open(), shown.options, ({ file }) => files.includes(file));
  const project = await folder.open();
  await recordNotes(project, 'guard');
  if (!shown.connect) {
    notify('info', t('Baton is set up. Connect an agent to have it hand off by itself.'), {
      [t('Connect Agent')]: commandAction('baton.connect', { folder: folder.key }),
    });
    return;
  }

  const { connector, grant } = shown.connect;
  const plan = await planConnectEverywhere(project, connector, { relay: grant.relay.includes(connector.id) });
  // The project has changed while the screen was open, so the user must see the new plan.
  if (!staysWithin(shown, plan)) {
    await connectAgent(services, { folder: folder.key, id: connector.id });
    return;
  }
  await services.cli;
  await applyEverywhere(project, plan);
  announceConnected(folder, plan, t('Baton is set up for {0}.', connector.name));
};

async function formFor({ meter }: Services, folder: Folder): Promise<SetupForm> {
  const project = await folder.open();
  const state = await readStateFiles(project);
  const { seen, others } = rankConnectors(project.root, meter.sessionsOf(folder));
  const connectors = [...seen, ...others];
  const connector = seen[0] ?? (await firstInstalled(others));
  // The user's earlier choice for a connected agent stands.
  const relays = ({ id, relay }: Connector): boolean =>
    folder.connections.find((connection) => connection.connector.id === id)?.relays ?? !relay?.hasSideEffects;
  const found = await notesToOffer(project, state);
  const likely = [state.progress?.language, vscode.env.language];
  return {
    title: t('Set Up Baton in {0}', folder.name),
    project,
    connectors,
    relaysByDefault: connectors.filter(relays).map(({ id }) => id),
    notesFiles: found === undefined ? [] : [state.ownNotes.file, found],
    defaults: {
      connector,
      isPrivate: project.isPrivate,
      check: project.config.check ?? (await detectToolchain(project)).check,
      relay: connector !== undefined && relays(connector),
      language: likely.flatMap((wanted) => TEMPLATE_LANGUAGES.filter((language) => language === wanted))[0] ?? 'en',
      notes: state.ownNotes.file,
    },
  };
}

async function firstInstalled(connectors: readonly Connector[]): Promise<Connector | undefined> {
  for (const connector of connectors) {
    for (const { terminal } of connector.agents.map(agentById)) {
      if (terminal && (await findExecutable(terminal.command))) return connector;
    }
  }
  return undefined;
}
