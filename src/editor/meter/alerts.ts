// One notification for each threshold that a session crosses, and again after each compaction; and one when it has
// handed off by itself.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import { isHooked } from '../../agent/connect/connections';
import { messageOf } from '../../base/errors';
import { sessionName } from '../../context/session';
import { notify, runs } from '../notify';
import type { Once } from '../once';
import { notificationsEnabled } from '../settings';
import type { Meter, Metered } from './meter';

export function watchThresholds(meter: Meter, once: Once, log: vscode.LogOutputChannel): vscode.Disposable {
  async function alert(metered: Metered): Promise<void> {
    const { session, level, folder } = metered;
    const stretch = `${session.agent} ${session.id} ${await meter.epochOf(metered)}`;
    // A session that jumps past both thresholds gets only the second notification.
    const [isFirst, isUrgent] = await Promise.all([
      once.claim(`${stretch} handoff`),
      level === 'urgent' && once.claim(`${stretch} urgent`),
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
      [t('Hand Off')]: runs('baton.handoff', { session: session.id }),
      [t('Later')]: () => undefined,
    });
  }

  async function offerFreshSession({ session, folder, handoff }: Metered): Promise<void> {
    // The review ends with the same offer.
    if (!handoff || handoff.data.reviewed || !(await once.claim(handoff.id))) return;
    notify('info', t('{0} has handed off.', sessionName(session)), {
      [t('Start Fresh Session')]: runs('baton.resume', { folder: folder.key }),
    });
  }

  return meter.onDidChange(() => {
    if (!notificationsEnabled()) return;
    for (const metered of meter.live.filter(({ level, handoff }) => handoff ?? level !== 'calm')) {
      (metered.handoff ? offerFreshSession : alert)(metered).catch((error: unknown) => log.error(messageOf(error)));
    }
  });
}
