// One notification for each decision that is the user's, and for each result that they can use.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import { messageOf } from '../base/errors';
import { clip, oneLine } from '../base/text';
import { hasEnded, STOPPED_BY_USER, type RunView } from '../work/run';
import { needsAllowing, type Work } from '../work/work';
import type { Folder } from './folder';
import { fromCore } from './language/core-words';
import { notify, runs } from './notify';
import type { Once } from './once';
import { notificationsEnabled } from './settings';
import type { Workspace } from './workspace';

/** The editor shows no more notifications at once, and has room for about as many buttons. */
const AT_ONCE = 3;

interface Alert {
  key: string;
  message: string;
  actions: Parameters<typeof notify>[2];
}

export function watchWork(workspace: Workspace, once: Once, log: vscode.LogOutputChannel): vscode.Disposable {
  async function announce(): Promise<void> {
    const all = workspace.folders.flatMap((folder) =>
      folder.status ? [...alertsOf(folder, folder.status.work), ...runAlerts(folder, folder.status.run)] : [],
    );
    const isFresh = await Promise.all(all.map(({ key }) => once.claim(key)));
    const fresh = all.filter((_, index) => isFresh[index]);
    if (fresh.length <= AT_ONCE) for (const { message, actions } of fresh) notify('info', message, actions);
    else {
      notify('info', t('{0} new things are waiting for you.', fresh.length), {
        [t('Show')]: runs('baton.progress.focus'),
      });
    }
  }

  return workspace.onDidChange(() => {
    if (notificationsEnabled()) announce().catch((error: unknown) => log.error(messageOf(error)));
  });
}

function runAlerts({ key: folder }: Folder, run: RunView | undefined): Alert[] {
  // One that is live waits for an approval, and that question has its own notification.
  if (!run || run.merged || run.isLive || (!hasEnded(run) && run.state !== 'waiting-for-user')) return [];
  const { event, state, reason, features } = run;
  if (reason === STOPPED_BY_USER) return [];
  const message =
    state === 'done'
      ? t('The run is done. {0}', fromCore(reason))
      : t('The run has stopped, with {0} of {1} verified. {2}', features.verified, features.total, fromCore(reason));
  const summary = { [t('Show Summary')]: runs('baton.showRun', { folder }) };
  const result = {
    [t('Review Changes')]: runs('baton.reviewRun', { folder }),
    [t('Merge')]: runs('baton.mergeRun', { folder }),
  };
  return [{ key: event, message, actions: { ...summary, ...(features.verified > 0 && result) } }];
}

function alertsOf({ key: folder }: Folder, { questions, actions, blocks, waits, closed, deliverables }: Work): Alert[] {
  const short = (text: string, bytes = 400): string => clip(oneLine(text), bytes);
  const alert = (key: string, message: string, button: string, command: string, target: object): Alert => ({
    key,
    message,
    actions: { [button]: runs(command, { folder, ...target }) },
  });
  return [
    ...questions.map(({ event, id, text, options, isApproval }): Alert => {
      if (isApproval) return alert(event, short(fromCore(text)), t('Review…'), 'baton.answer', { id });
      // A button must hold all of its option, or the user would choose what they cannot read.
      const buttons =
        options.length <= AT_ONCE && options.every((option) => short(option, 30) === option) ? options : [];
      const choices = buttons.map(
        (option) => [fromCore(option), runs('baton.answer', { folder, id, text: option })] as const,
      );
      return {
        key: event,
        message: t('Question: {0}', short(fromCore(text))),
        actions: { ...Object.fromEntries(choices), [t('Answer…')]: runs('baton.answer', { folder, id }) },
      };
    }),
    ...actions.flatMap(({ event, key: id, state }) => {
      if (state === 'awaiting-approval') {
        return alert(event, t('Action {0} needs your approval.', id), t('Review…'), 'baton.approveAction', { id });
      }
      return state === 'unconfirmed'
        ? alert(
            event,
            t('Action {0} is unconfirmed: it may or may not have happened.', id),
            t('Settle…'),
            'baton.settleAction',
            { id },
          )
        : [];
    }),
    ...blocks.map(({ event, text }) =>
      alert(event, t('Blocked: {0}', short(text)), t('Show'), 'baton.progress.focus', {}),
    ),
    ...waits
      .filter(needsAllowing)
      .map(({ event, id, text }) =>
        alert(
          event,
          t('Baton can poll for this, if you allow it: {0}', short(text)),
          t('Review…'),
          'baton.allowPolling',
          { id },
        ),
      ),
    ...closed
      .filter((wait) => wait.closed?.by === 'command')
      .map(({ event, text }) => ({ key: event, message: t('The wait is over: {0}', short(text)), actions: {} })),
    ...deliverables
      .filter(({ draft, file }) => !draft && file !== 'gone')
      .map(({ event, title, path }) =>
        alert(event, t('Ready: {0}', short(title)), t('Open'), 'baton.open', { file: path }),
      ),
  ];
}
