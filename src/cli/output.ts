// Formats the output of commands.
import { localize } from '../base/localize';
import { joinLines, type Line } from '../base/message';
import type { Item, Progress } from '../notes/progress/read';

/** Removes control characters, so that text from files and agents cannot control the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\n\t -~\xa0-\uffff]/g, '');
}

export function formatOutput(options: { json?: true }, data: object, lines: readonly Line[]): string {
  return options.json ? `${JSON.stringify(data, null, 2)}\n` : printable(joinLines(lines, localize));
}

export function itemsJson(items: readonly Item[]): Pick<Item, 'text' | 'line' | 'file' | 'written'>[] {
  return items.map(({ text, line, file, written }) => ({ text, line, file, written }));
}

export function openItemsJson({ file, doing, next, stillOpen, issues }: Progress): object {
  return {
    file,
    doing: itemsJson(doing),
    next: itemsJson(next),
    stillOpen: itemsJson(stillOpen),
    issues: itemsJson(issues),
  };
}
