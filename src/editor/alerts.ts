// The notifications that Baton shows by itself. Each is shown only once.
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { isHooked } from '../agent/connect/connections';
import { hasConfig } from '../base/config';
import { hasCode, messageOf } from '../base/errors';
import { localize } from '../base/localize';
import { english, type Text } from '../base/message';
import { clip, oneLine } from '../base/text';
import { sessionName } from '../context/session';
import { shortHash } from '../git/repository';
import { isWorthArchiving } from '../notes/archive';
import { archiveName } from '../notes/file-names';
import { hasEnded, STOPPED_BY_USER, type RunView } from '../work/latest-run';
import { needsPollingPermission, type Work } from '../work/work';
import type { Folder } from './folder';
import type { Meter, MeteredSession } from './meter/meter';
import { commandAction, notify } from './notify';
import { needsNoPrompt } from './relay/outlook';
import { notificationsEnabled } from './settings';
import type { Workspace } from './workspace';

/** Each claim is a file that only one window can create, because `globalState` is saved late and not atomically. */
export class AlertHistory {
  private readonly claimed = new Set<string>();
  private readonly folder: string;

  constructor(storage: string) {
    this.folder = path.join(storage, 'announced');
  }

  /** True only for the first caller with this key, in any window, before or after a reload. */
  async claim(key: string): Promise<boolean> {
    if (this.claimed.has(key)) return false;
    this.claimed.add(key);
    try {
      await mkdir(this.folder, { recursive: true });
      await writeFile(path.join(this.folder, shortHash(key)), '', { flag: 'wx' });
      return true;
    } catch (error) {
      // If storage is not writable, a repeated alert is better than a missed one.
      return !hasCode(error, 'EEXIST');
    }
  }
}

/** Notifies once per threshold between compactions, and when a session has handed off by itself. */
export function watchThresholds(meter: Meter, alerts: AlertHistory, log: vscode.LogOutputChannel): vscode.Disposable {
  async function alert(metered: MeteredSession): Promise<void> {
    const { session, level, folder } = metered;
    const epoch = `${session.agent} ${session.id} ${await meter.epochOf(metered)}`;
    // A session that jumps past both thresholds gets only the second notification.
    const [isFirst, isUrgent] = await Promise.all([
      alerts.claim(`${epoch} handoff`),
      level === 'urgent' && alerts.claim(`${epoch} urgent`),
    ]);
    if (!(level === 'urgent' ? isUrgent : isFirst)) return;
    const [name, percent] = [sessionName(session), session.percent ?? 0];
    const message =
      level === 'urgent'
        ? t('{0} is at {1}% of its context. Hand off before it is compacted.', name, percent)
        : isHooked(session.id, folder.connections, folder.status?.journal)
          ? t('{0} is at {1}% of its context. Baton is asking it to hand off by itself.', name, percent)
          : t('{0} is at {1}% of its context. This is a good time to hand off.', name, percent);
    notify('warning', message, {
      [t('Hand Off')]: commandAction('baton.handoff', { session: session.id }),
      [t('Later')]: () => undefined,
    });
  }

  async function announce(metered: MeteredSession): Promise<void> {
    const { handoff } = metered;
    if (needsNoPrompt(metered)) return;
    if (!handoff) await alert(metered);
    // A reviewed handoff already ends with this offer.
    else if (!handoff.data.reviewed) await announceHandoff(metered, handoff.id, alerts);
  }

  return meter.onDidChange(() => {
    if (!notificationsEnabled()) return;
    for (const metered of meter.live.filter(({ level, handoff }) => handoff ?? level !== 'calm')) {
      announce(metered).catch((error: unknown) => log.error(messageOf(error)));
    }
  });
}

/** Offers a fresh session, once for each handoff, and says why no relay has started one. */
export async function announceHandoff(
  { session, folder, relay }: MeteredSession,
  handoffId: string,
  alerts: AlertHistory,
): Promise<void> {
  if (!(await alerts.claim(handoffId))) return;
  const name = sessionName(session);
  const message =
    relay?.state === 'stopped'
      ? t('{0} has handed off, and the relay has stopped. {1}', name, shorten(relay.why))
      : t('{0} has handed off.', name);
  notify('info', message, { [t('Start Fresh Session')]: commandAction('baton.resume', { folder: folder.key }) });
}

/** The editor shows at most this many notifications, and has room for about as many buttons. */
const MAX_SHOWN = 3;

interface Alert {
  key: string;
  message: string;
  actions: Parameters<typeof notify>[2];
}

export function watchWork(workspace: Workspace, alerts: AlertHistory, log: vscode.LogOutputChannel): vscode.Disposable {
  async function announce(): Promise<void> {
    const all = workspace.folders.flatMap((folder) =>
      folder.status ? [...workAlerts(folder, folder.status.work), ...runAlerts(folder, folder.status.run)] : [],
    );
    const isFresh = await Promise.all(all.map(({ key }) => alerts.claim(key)));
    const fresh = all.filter((_, index) => isFresh[index]);
    if (fresh.length <= MAX_SHOWN) for (const { message, actions } of fresh) notify('info', message, actions);
    else {
      notify('info', t('{0} new things are waiting for you.', fresh.length), {
        [t('Show')]: commandAction('baton.progress.focus'),
      });
    }
  }

  return workspace.onDidChange(() => {
    if (notificationsEnabled()) announce().catch((error: unknown) => log.error(messageOf(error)));
  });
}

function runAlerts({ key: folder }: Folder, run: RunView | undefined): Alert[] {
  // A live run that waits for the user is asking for an approval, which has its own notification.
  if (!run || run.merged || run.isLive || (!hasEnded(run) && run.state !== 'waiting-for-user')) return [];
  const { event, state, reason, features } = run;
  if (english(reason) === english(STOPPED_BY_USER)) return [];
  const message =
    state === 'done'
      ? t('The run is done. {0}', localize(reason))
      : t('The run has stopped, with {0} of {1} verified. {2}', features.verified, features.total, localize(reason));
  const summary = { [t('Show Summary')]: commandAction('baton.showRun', { folder }) };
  const result = {
    [t('Review Changes')]: commandAction('baton.reviewRun', { folder }),
    [t('Merge')]: commandAction('baton.mergeRun', { folder }),
  };
  return [{ key: event, message, actions: { ...summary, ...(features.verified > 0 && result) } }];
}

function workAlerts(
  { key: folder }: Folder,
  { questions, actions, blocks, waits, closed, deliverables }: Work,
): Alert[] {
  const alert = (key: string, message: string, button: string, command: string, target: object): Alert => ({
    key,
    message,
    actions: { [button]: commandAction(command, { folder, ...target }) },
  });
  return [
    ...questions.map(({ event, id, text, options, isApproval }): Alert => {
      if (isApproval) return alert(event, shorten(text), t('Review…'), 'baton.answer', { id });
      // A button must show all of its option, or the user would choose something that they cannot read.
      const fit = options.length <= MAX_SHOWN && options.map(english).every((option) => shorten(option, 30) === option);
      const choices = (fit ? options : []).map(
        (option) => [localize(option), commandAction('baton.answer', { folder, id, text: english(option) })] as const,
      );
      return {
        key: event,
        message: t('Question: {0}', shorten(text)),
        actions: { ...Object.fromEntries(choices), [t('Answer…')]: commandAction('baton.answer', { folder, id }) },
      };
    }),
    ...actions.flatMap(({ event, key: id, state }) => {
      if (state === 'awaiting-approval') {
        return alert(event, t('Action {0} needs your approval.', id), t('Review…'), 'baton.approveAction', { id });
      }
      const message = t('Action {0} is unconfirmed: it may or may not have happened.', id);
      return state === 'unconfirmed' ? alert(event, message, t('Settle…'), 'baton.settleAction', { id }) : [];
    }),
    ...blocks.map(({ event, text }) =>
      alert(event, t('Blocked: {0}', shorten(text)), t('Show'), 'baton.progress.focus', {}),
    ),
    ...waits.filter(needsPollingPermission).map(({ event, id, text }) => {
      const message = t('Baton can poll for this, if you allow it: {0}', shorten(text));
      return alert(event, message, t('Review…'), 'baton.allowPolling', { id });
    }),
    ...closed
      .filter((wait) => wait.closed?.by === 'command')
      .map(({ event, text }) => ({ key: event, message: t('The wait is over: {0}', shorten(text)), actions: {} })),
    ...deliverables
      .filter(({ draft, file }) => !draft && file !== 'gone')
      .map(({ event, title, path }) =>
        alert(event, t('Ready: {0}', shorten(title)), t('Open'), 'baton.open', { file: path }),
      ),
  ];
}

function shorten(text: Text, bytes = 400): string {
  return clip(oneLine(localize(text)), bytes);
}

/** Offers, once for each file, to archive notes that have grown long. */
export function offerArchive(workspace: Workspace, alerts: AlertHistory): vscode.Disposable {
  async function offer({ status, key }: Folder): Promise<void> {
    if (!status?.ownNotes.progress || status.git?.operation || !isWorthArchiving(status.ownNotes.progress)) return;
    // Until a project is set up, its files may not be the user's to rearrange.
    if (!hasConfig(status.project.root)) return;
    const { file } = status.ownNotes;
    if (!(await alerts.claim(`archive ${key} ${file}`))) return;
    const question = t(
      '{0} is over 20 KB, which costs tokens each time an agent reads it. Move the old entries, unchanged, to {1}?',
      file,
      archiveName(file),
    );
    notify('info', question, {
      [t('Archive')]: commandAction('baton.archive', { folder: key }),
      [t('No, Thanks')]: () => undefined,
    });
  }

  return workspace.onDidChange(() => {
    if (vscode.workspace.isTrusted && notificationsEnabled()) {
      for (const folder of workspace.folders) void offer(folder);
    }
  });
}
