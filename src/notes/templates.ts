// What a new state file holds.
import type { StateKind } from '../base/config';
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
