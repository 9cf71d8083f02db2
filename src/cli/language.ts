// Chooses the language of the command line.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { isAgentsShell } from '../agent/agents-shell';

/** Call this before anything is printed. English has no bundle. */
export function loadLanguage(): void {
  const language = languageOf(process.env);
  const bundle = language !== 'en' && path.join(__dirname, '..', 'l10n', `bundle.l10n.${language}.json`);
  l10n.config({ contents: bundle && existsSync(bundle) ? readFileSync(bundle, 'utf8') : {} });
}

/** An agent inherits the user's locale, but Baton speaks English to agents. */
function languageOf({ BATON_LANG, LC_ALL, LC_MESSAGES, LANG }: NodeJS.ProcessEnv): 'en' | 'zh-cn' | 'zh-tw' {
  const locale = BATON_LANG || LC_ALL || LC_MESSAGES || LANG || '';
  if (!/^zh(?![a-z])/i.test(locale) || (!BATON_LANG && isAgentsShell())) return 'en';
  return /^zh[-_](?:hant|tw|hk|mo)/i.test(locale) ? 'zh-tw' : 'zh-cn';
}
