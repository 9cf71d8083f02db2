// The editor tab in which the user makes Set Up's choices.
import * as vscode from 'vscode';
import { textOfError } from '../../base/errors';
import { at, numberAt, stringAt } from '../../base/json';
import { TEMPLATE_LANGUAGES } from '../../notes/templates';
import { showPage } from '../webview-page';
import { failureView, planView, setupBody, type SetupForm } from './page';
import { planSetup, type SetupChoices, type SetupPlan } from './plan';

/** By the project's root. */
const openScreens = new Map<string, vscode.WebviewPanel>();

/** The plan that was on the screen when the user agreed. Undefined if they did not, or the screen was open already. */
export function askForSetup(form: SetupForm, media: vscode.Uri): Promise<SetupPlan | undefined> {
  const { root } = form.project;
  if (openScreens.has(root)) {
    openScreens.get(root)?.reveal();
    return Promise.resolve(undefined);
  }
  const panel = vscode.window.createWebviewPanel('baton.setUp', form.title, vscode.ViewColumn.Active, {
    enableScripts: true,
    retainContextWhenHidden: true,
    localResourceRoots: [media],
  });
  openScreens.set(root, panel);
  const { webview } = panel;
  let shown: { version: number; plan?: SetupPlan } | undefined;
  let agreed: SetupPlan | undefined;

  async function show(version: number, choices: SetupChoices): Promise<void> {
    const own: typeof shown = (shown = { version });
    const view = await planSetup(form.project, choices).then(
      (plan) => planView((own.plan = plan)),
      (error: unknown) => failureView(textOfError(error)),
    );
    if (shown === own) await webview.postMessage({ version, ...view });
  }

  webview.onDidReceiveMessage((message: unknown) => {
    const [kind, version = 0] = [stringAt(message, 'kind'), numberAt(message, 'version')];
    if (kind === 'change') return show(version, choicesIn(message, form));
    if (kind === 'agree' && shown?.version === version) agreed = shown.plan;
    if (agreed ?? kind === 'cancel') panel.dispose();
    return undefined;
  });
  showPage(webview, media, { title: form.title, body: setupBody(form), stylesheet: 'setup.css', script: 'setup.js' });
  return new Promise((resolve) => {
    panel.onDidDispose(() => {
      shown = undefined;
      openScreens.delete(root);
      resolve(agreed);
    });
  });
}

function choicesIn(message: unknown, { connectors, notesFiles, defaults }: SetupForm): SetupChoices {
  return {
    connector: connectors.find(({ id }) => id === at(message, 'agent')),
    isPrivate: at(message, 'mode') === 'private',
    check: stringAt(message, 'check')?.trim() || undefined,
    relay: at(message, 'relay') === true,
    language: TEMPLATE_LANGUAGES.find((language) => language === at(message, 'language')) ?? defaults.language,
    notes: notesFiles.find((file) => file === at(message, 'notes')),
  };
}
