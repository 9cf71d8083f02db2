// A script or plugin that is wholly Baton's.
import { FileError } from '../../../base/errors';
import { msg } from '../../../base/message';
import type { SettingsFile } from '../../connector';

/** The file must contain this, in a comment. */
export const OWN_MARK = 'Added by Baton.';

export function ownFile(
  file: Pick<SettingsFile, 'name' | 'provides' | 'isExecutable'>,
  content: (isPortable: boolean) => string,
): SettingsFile {
  const isOwn = (text: string): boolean => text.includes(OWN_MARK);
  return {
    ...file,
    add(old, { isPortable }) {
      if (!old?.trim() || isOwn(old)) return { text: content(isPortable), added: [] };
      throw new FileError(file.name, null, msg`This file is not Baton’s, so nothing was written. Rename or remove it.`);
    },
    remove: (old) => (isOwn(old) ? '' : old),
    isInstalled: isOwn,
  };
}
