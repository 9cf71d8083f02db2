// What commands print.
import { joinLines, type Line } from '../base/lines';
import type { Item, Progress } from '../notes/progress/read';

export const JSON_FLAG = ['--json', 'print JSON'] as const;

/** Text from files and agents must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '');
}

export function report(options: { json?: true }, data: object, lines: readonly Line[]): void {
  process.stdout.write(textOf(options, data, lines));
}

export function textOf(options: { json?: true }, data: object, lines: readonly Line[]): string {
  return options.json ? `${JSON.stringify(data, null, 2)}\n` : printable(joinLines(lines));
}

/** A person watches a command's output. An agent pays for every line, so it gets only `outputTail` of a failing run. */
export function liveOutput(options: { json?: true }): ((text: string) => void) | undefined {
  return process.stderr.isTTY && !options.json ? (text) => void process.stderr.write(text) : undefined;
}

export function itemsJson(items: readonly Item[]): Pick<Item, 'text' | 'line' | 'file' | 'written'>[] {
  return items.map(({ text, line, file, written }) => ({ text, line, file, written }));
}

export function standingJson({ file, doing, next, stillOpen, issues }: Progress): object {
  return {
    file,
    doing: itemsJson(doing),
    next: itemsJson(next),
    stillOpen: itemsJson(stillOpen),
    issues: itemsJson(issues),
  };
}
