// A script or plugin that is wholly Baton's.
import { FileError } from '../../../base/errors';
import { msg } from '../../../base/message';
import type { SettingsFile } from '../../connector';

/** The file must contain this, in a comment. */
export const OWN_MARK = 'Added by Baton.';

const CONTENT = 'content';

export function ownFile(
  file: Pick<SettingsFile, 'name' | 'provides' | 'isExecutable'>,
  content: (isPortable: boolean) => string,
): SettingsFile {
  const isOwn = (text: string): boolean => text.includes(OWN_MARK);
  return {
    ...file,
    add(old, { isPortable }) {
      if (isOwn(old ?? '')) return { text: content(isPortable), added: [] };
      if (!old?.trim()) return { text: content(isPortable), added: [CONTENT] };
      throw new FileError(file.name, null, msg`This file is not Baton’s, so nothing was written. Rename or remove it.`);
    },
    // A file that was here before Connect may be a teammate's.
    remove: (old, added) => (isOwn(old) && (added?.includes(CONTENT) ?? true) ? '' : old),
    isInstalled: isOwn,
  };
}
