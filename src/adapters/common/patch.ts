const PATCHED_FILE = /(?<=^\*{3} (?:(?:Add|Update|Delete) File|Move to): ).+/gm;

/** The files that a patch for the `apply_patch` tool adds, changes, moves or deletes. */
export function patchedFiles(patch = ''): string[] {
  return Array.from(patch.matchAll(PATCHED_FILE), ([file]) => file.trim());
}
