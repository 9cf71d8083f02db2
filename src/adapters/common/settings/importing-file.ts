// An instruction file that gives its agent the routine by importing AGENTS.md.
import { lineEndOf } from '../../../base/text';
import type { SettingsFile } from '../../connector';
import { OWN_MARK } from './own-file';

/** The mark tells it from an import that the user or Initialize wrote, also in another clone. */
const LINE = `@AGENTS.md <!-- ${OWN_MARK} -->`;
/** With the line ends that were added too. */
const ADDED = new RegExp(`^${LINE}(?:\\r?\\n)?|(?:\\r?\\n){1,2}${LINE}`);

export function importingFile(name: string): SettingsFile {
  return {
    name,
    provides: 'instructions',
    isImport: true,
    add(old, { formatting }) {
      const text = old
        ? old.replace(/(?:\r?\n)?$/, (end) => lineEndOf(old).repeat(2) + LINE + end)
        : LINE + formatting.lineEnd;
      return { text, added: [] };
    },
    remove: (old) => old.replace(ADDED, ''),
    // Nothing is missing without it, since the hook then gives the routine.
    isInstalled: () => true,
  };
}
