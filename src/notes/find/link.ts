// Notes that Baton begins beside a project's own say where those are, to a reader with Baton or without.
import type { ParsedNotes } from '../progress/item';

const LINK = /^<!-- More notes are in (`.+`)\. -->$/;
const LINES_SEARCHED = 20;

/** Puts the line below the template's title. */
export function withLinkTo(files: readonly string[], template: string): string {
  const names = files.filter((file) => !/[`\r\n]|-->/.test(file)).map((file) => `\`${file}\``);
  return names.length === 0
    ? template
    : template.replace('\n', () => `\n\n<!-- More notes are in ${names.join(', ')}. -->\n`);
}

export function linksIn({ outline }: ParsedNotes): string[] {
  const [names = ''] = outline.lines.slice(0, LINES_SEARCHED).flatMap((line) => LINK.exec(line)?.[1] ?? []);
  return names.split('`').filter((_, index) => index % 2 === 1);
}
