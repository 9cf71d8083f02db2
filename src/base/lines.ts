/** A line to print, or nothing, so that a condition can stand in a list of them. */
export type Line = string | false | null | undefined;

export function joinLines(lines: readonly Line[]): string {
  return lines
    .filter((line) => typeof line === 'string')
    .map((line) => `${line}\n`)
    .join('');
}
