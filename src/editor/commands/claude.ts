// The editor's side of a draft by Claude: the key, the user's consent, and progress.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { DraftFailure } from '../../anthropic/draft-request';
import { localize } from '../../base/localize';
import type { Session } from '../../context/session';
import type { Project } from '../../git/project';
import { planClaudeDraft, redraftWithClaude, type ClaudePlan } from '../../handoff/claude-draft';
import type { HandoffDraft } from '../../handoff/prepare';
import { withoutLinks } from '../escape';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command, Services } from '../services';
import { claudeSettings } from '../settings';
import { orCancel } from './input';
import { signalOf } from './progress';

const KEY = 'anthropicApiKey';

export const setApiKey: Command = async (services) => {
  orCancel(await askForKey(services));
  showSuccess(t('The API key is stored.'));
};

export const removeApiKey: Command = async ({ secrets }) => {
  await secrets.delete(KEY);
  showSuccess(t('The API key is removed.'));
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

/** A plan that the user has agreed to, or the reason why Claude cannot draft. */
export async function agreeOnPlan(
  services: Services,
  project: Project,
  session: Session | undefined,
): Promise<ClaudePlan | DraftFailure> {
  const key = (await services.secrets.get(KEY)) ?? (await askForKey(services));
  const keyRemedy = t('Run “Baton: Set Anthropic API Key”.');
  const plan = await planClaudeDraft(project, session, { ...claudeSettings(), key, keyRemedy });
  if ('reason' in plan) return plan;
  const [send, keep] = [t('Send'), t('Use the Local Draft')];
  const choice = await vscode.window.showInformationMessage(
    t('Send this session’s transcript to Claude?'),
    { modal: true, detail: localize(plan.disclosure) },
    send,
    keep,
  );
  return orCancel(choice) === send ? plan : { reason: 'cancelled', message: t('Nothing was sent.') };
}

export async function redraftWithProgress(
  project: Project,
  local: HandoffDraft,
  plan: ClaudePlan | DraftFailure,
): Promise<HandoffDraft> {
  const title = 'endpoint' in plan ? withoutLinks(t('{0} is drafting the handoff', plan.endpoint.model)) : undefined;
  const { draft, failure } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_, token) => redraftWithClaude(project, local, plan, signalOf(token)),
  );
  if (failure) {
    notify(
      failure.reason === 'cancelled' ? 'info' : 'warning',
      t('{0} Baton used the local draft instead.', localize(failure.message)),
      ['no-key', 'unauthorized'].includes(failure.reason)
        ? { [t('Set API Key')]: commandAction('baton.setApiKey') }
        : {},
    );
  }
  return draft;
}
