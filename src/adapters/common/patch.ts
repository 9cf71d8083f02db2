/** The files that a patch for the `apply_patch` tool adds, changes, moves or deletes. */
export function patchedFiles(patch = ''): string[] {
  return (patch.match(/(?<=^\*{3} (?:(?:Add|Update|Delete) File|Move to): ).+/gm) ?? []).map((file) => file.trim());
}
