// The editor's side of a draft by Claude: the key, the user's consent, and progress.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Failure } from '../../claude/failure';
import type { Session } from '../../context/session';
import type { Project } from '../../git/project';
import { planClaudeDraft, type ClaudePlan } from '../../handoff/claude/plan';
import { redraftWithClaude } from '../../handoff/claude/redraft';
import type { HandoffDraft } from '../../handoff/prepare';
import { withoutLinks } from '../escape';
import { fromCore } from '../language/core-words';
import { mention, notify, runs } from '../notify';
import type { Command, Services } from '../services';
import { claudeSettings } from '../settings';
import { signalOf } from '../signal';
import { orCancel } from './input';

const KEY = 'anthropicApiKey';

export const setApiKey: Command = async (services) => {
  orCancel(await askForKey(services));
  mention(t('The API key is stored.'));
};

export const removeApiKey: Command = async ({ secrets }) => {
  await secrets.delete(KEY);
  mention(t('The API key is removed.'));
};

export async function requireKey(services: Services): Promise<string> {
  return (await services.secrets.get(KEY)) ?? orCancel(await askForKey(services));
}

async function askForKey({ secrets }: Services): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    title: t('Anthropic API Key'),
    prompt: t('It is kept in the editor’s secret storage, and used only for the drafts and runs that you ask for.'),
    password: true,
    ignoreFocusOut: true,
    validateInput: (value) => (/^[!-~]+$/.test(value.trim()) ? undefined : t('Paste the key, or press Escape.')),
  });
  const key = answer?.trim();
  if (key) await secrets.store(KEY, key);
  return key;
}

/** A plan that the user has agreed to, or why there is none. */
export async function agreeOnPlan(
  services: Services,
  project: Project,
  session: Session | undefined,
): Promise<ClaudePlan | Failure> {
  const key = (await services.secrets.get(KEY)) ?? (await askForKey(services));
  const keyRemedy = t('Run “Baton: Set Anthropic API Key”.');
  const plan = await planClaudeDraft(project, session, { ...claudeSettings(), key, keyRemedy });
  if ('reason' in plan) return plan;
  const [send, keep] = [t('Send'), t('Use the Local Draft')];
  const choice = await vscode.window.showInformationMessage(
    t('Send this session’s transcript to Claude?'),
    { modal: true, detail: fromCore(plan.disclosure) },
    send,
    keep,
  );
  return orCancel(choice) === send ? plan : { reason: 'cancelled', message: t('Nothing was sent.') };
}

export async function redraft(
  project: Project,
  local: HandoffDraft,
  plan: ClaudePlan | Failure,
): Promise<HandoffDraft> {
  const title = 'endpoint' in plan ? withoutLinks(t('{0} is drafting the handoff', plan.endpoint.model)) : undefined;
  const { draft, failure } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_, token) => redraftWithClaude(project, local, plan, signalOf(token)),
  );
  if (failure) {
    notify(
      failure.reason === 'cancelled' ? 'info' : 'warning',
      t('{0} Baton used the local draft instead.', fromCore(failure.message)),
      ['no-key', 'unauthorized'].includes(failure.reason) ? { [t('Set API Key')]: runs('baton.setApiKey') } : {},
    );
  }
  return draft;
}
