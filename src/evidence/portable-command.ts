// Takes the project's own path out of a command. With it, a worktree or a clone would test the first folder's code.

const CHANGES_FOLDER = /\b(?:cd|pushd)\s|\s(?:-C|--(?:prefix|cwd|dir|directory))\b/;

/** Unchanged if a path from the project's folder might mean something else, as after a `cd`. */
export function portableCommand(command: string, root: string): string {
  const escaped = root.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const relative = command.replace(new RegExp(`(?<=^|[\\s'"=])${escaped}(?=$|[\\s'"/\\\\;&|)])`, 'g'), '\0');
  // The folder that a `cd` names is still found from the project's.
  const beforeLast = relative.slice(0, relative.lastIndexOf('\0')).replace(/\S+\s+['"]?$|\bcd\s+['"]?\0(?![/\\])/g, '');
  return CHANGES_FOLDER.test(beforeLast) ? command : relative.replaceAll('\0', '.');
}
