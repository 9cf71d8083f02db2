// The core speaks English, since its words also go to agents, commits and the journal, and often come from another
// process. The editor translates them where it shows them. Its own words go through `t()`.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { recogniser, type Catalog } from './recognise';

let translate = (english: string): string => english;

export function loadCoreWords(extensionPath: string, language: string): void {
  const file = path.join(extensionPath, 'l10n', `core.${language}.json`);
  if (existsSync(file)) translate = recogniser(JSON.parse(readFileSync(file, 'utf8')) as Catalog);
}

export function fromCore(english: string): string {
  return translate(english);
}
