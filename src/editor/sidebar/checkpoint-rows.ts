// The Checkpoints view: Baton's commits on this branch, and its snapshots.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { checkOf } from '../../evidence/restore-points';
import { shortId, type Commit } from '../../git/history';
import { shortSnapshotId, type Snapshot } from '../../git/snapshot';
import type { Status } from '../../status/status';
import { ago, COLORS, groupRow, type Row } from './row';

interface CheckpointInfo {
  id: string;
  shortId: string;
  label: string;
  time: string;
  /** In the format of the commit trailers. */
  check: string | null | undefined;
  features: string | null | undefined;
  icon: string;
  remarks: string[];
}

export function checkpointRows(status: Status, snapshots: readonly Snapshot[]): Row[] {
  const { repo, withoutGit } = status.project;
  if (!repo) {
    return [{ label: t('No checkpoints without git'), description: localize(withoutGit), icon: 'info' }];
  }
  return [
    ...commitPoints(status).map(rowOf),
    ...groupRow(t('Snapshots'), snapshots, (snapshot) => rowOf(snapshotPoint(snapshot, status))),
  ];
}

/** Checkpoints and snapshots in one list, newest first. */
export function checkpointChoices(status: Status, snapshots: readonly Snapshot[]): Row[] {
  return [...commitPoints(status), ...snapshots.map((snapshot) => snapshotPoint(snapshot, status))]
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time))
    .map(rowOf);
}

function commitPoints({ git }: Status): CheckpointInfo[] {
  const pointOf = ({ id, subject, time, trailers }: Commit): CheckpointInfo => ({
    id,
    shortId: shortId(id),
    label: subject,
    time,
    check: trailers.Check,
    features: trailers.Features,
    icon: 'git-commit',
    remarks: trailers.Check?.endsWith(' on-other-code') ? [t('The check did not run on exactly this code.')] : [],
  });
  return (git?.commits ?? []).filter(({ trailers }) => trailers.Checkpoint).map(pointOf);
}

function snapshotPoint(snapshot: Snapshot, { journal }: Status): CheckpointInfo {
  const { id, label, time, features, skipped } = snapshot;
  const remarks = skipped.slice(0, 10).map(({ path, reason }) => t('Left out: {0} ({1})', path, localize(reason)));
  return {
    id,
    shortId: shortSnapshotId(id),
    label: localize(label),
    time,
    check: checkOf(snapshot, journal),
    features,
    icon: 'device-camera',
    remarks: [whyKept(snapshot) ?? [], remarks].flat(),
  };
}

export function whyKept({ kept }: Snapshot): string | undefined {
  if (kept === 'named') return t('Kept, because it was taken manually.');
  return kept ? t('Kept, because it may contain the only copy of what a restore removed.') : undefined;
}

function rowOf({ id, shortId: name, label, time, check, features, icon, remarks }: CheckpointInfo): Row {
  const [, outcome, counts = ''] = /^([\w-]+)(?: (\d+\/\d+))?/.exec(check ?? '') ?? [];
  const style =
    outcome === 'passed'
      ? { icon: 'pass', color: COLORS.good, state: t('Check passed {0}', counts).trim() }
      : outcome === 'failed'
        ? { icon: 'error', color: COLORS.bad, state: t('Check failed {0}', counts).trim() }
        : { icon, state: outcome === 'no-tests' ? t('Check: exit 0, no tests seen') : t('Check: not run') };
  const summary = [ago(time), counts && t('check {0}', counts), features && t('features {0}', features)];
  const details = [
    `${name}, ${new Date(time).toLocaleString()}`,
    style.state,
    features && t('Features passing: {0}', features),
  ];
  return {
    ...style,
    key: id,
    label,
    description: summary.filter(Boolean).join(' · '),
    tooltip: [label, ...details, ...remarks].filter(Boolean).join('\n'),
    command: 'baton.openCheckpoint',
    context: 'checkpoint',
    id,
  };
}
