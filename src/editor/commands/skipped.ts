import { t } from '@vscode/l10n';
import { listSome } from '../../base/text';
import type { Checkpoint } from '../../git/checkpoint';
import type { Skipped } from '../../git/screen';
import { shortSnapshotId } from '../../git/snapshot';
import { fromCore } from '../language/core-words';

export function listSkipped(skipped: readonly Skipped[]): string {
  return listSome(
    skipped.map(({ path, reason }) => `${path} (${fromCore(reason)})`),
    5,
  );
}

/** What a commit did not take. Empty if it took everything. */
export function describeLeftOut({ skipped, replaced }: Pick<Checkpoint, 'skipped' | 'replaced'>): string {
  return [
    skipped.length > 0 && t('Left out: {0}.', listSkipped(skipped)),
    replaced &&
      t(
        'The staged version of {0} differed from the file, and is kept in snapshot {1}.',
        listSome(replaced.files, 5),
        shortSnapshotId(replaced.snapshot),
      ),
  ]
    .filter(Boolean)
    .join(' ');
}
