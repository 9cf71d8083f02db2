import { listSome } from '../../base/text';
import type { Skipped } from '../../git/screen';
import { fromCore } from '../language/core-words';

export function listSkipped(skipped: readonly Skipped[]): string {
  return listSome(
    skipped.map(({ path, reason }) => `${path} (${fromCore(reason)})`),
    5,
  );
}
