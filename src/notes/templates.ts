// The initial content of a new state file, and its link to the project's existing notes.
import type { StateKind } from '../base/config';
import type { ParsedNotes } from './progress/item';
import decisionsEn from './templates/decisions.en.md';
import decisionsZhCn from './templates/decisions.zh-cn.md';
import decisionsZhTw from './templates/decisions.zh-tw.md';
import progressEn from './templates/progress.en.md';
import progressZhCn from './templates/progress.zh-cn.md';
import progressZhTw from './templates/progress.zh-tw.md';
import type { Language } from './wording';

export const TEMPLATE_LANGUAGES = ['en', 'zh-cn', 'zh-tw'] as const;
export type TemplateLanguage = (typeof TEMPLATE_LANGUAGES)[number];

const TEMPLATES: Record<TemplateLanguage, Record<'progress' | 'decisions', string>> = {
  en: { progress: progressEn, decisions: decisionsEn },
  'zh-cn': { progress: progressZhCn, decisions: decisionsZhCn },
  'zh-tw': { progress: progressZhTw, decisions: decisionsZhTw },
};

export function templateOf(kind: StateKind, language: Language = 'en'): string {
  return kind === 'features' ? '[]\n' : TEMPLATES[language === 'ja' ? 'en' : language][kind];
}

const LINK = /^<!-- More notes are in (`.+`)\. -->$/;
const LINES_SEARCHED = 20;

/** Adds a comment below the template's title that points readers to the project's existing notes. */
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
