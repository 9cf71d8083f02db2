// Search History: a picker that searches as the user types.
import path from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { lineFinder } from '../../base/text';
import { showCommit } from '../../git/commit-messages';
import { shortId } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import { readCorpus, type Corpus } from '../../recall/documents';
import type { Hit } from '../../recall/hit';
import { readOldVersions } from '../../recall/old-version';
import { queryWords, searchCorpus } from '../../recall/recall';
import type { Documents } from '../documents';
import { withoutIcons } from '../escape';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { Cancelled } from './input';

interface HitItem extends vscode.QuickPickItem {
  hit?: Hit;
}

const LIMIT = 20;
const TYPING_PAUSE_MS = 150;

export const searchHistory: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const hit = await pickHit(readCorpus(project));
  if (hit.line === null) await showPast(services.documents, project, hit);
  else await showLine(folder.uriOf(hit.source), hit.line - 1);
};

async function pickHit(corpus: Promise<Corpus>): Promise<Hit> {
  const picker = vscode.window.createQuickPick<HitItem>();
  let timer: NodeJS.Timeout | undefined;
  const update = async (query: string): Promise<void> => {
    const items = await itemsFor(await corpus, query);
    if (query !== picker.value) return;
    picker.items = items;
    picker.busy = false;
  };
  try {
    return await new Promise<Hit>((resolve, reject) => {
      picker.title = t('Search History');
      picker.placeholder = t('Search the notes, decisions, commit messages and deleted lines');
      picker.ignoreFocusOut = true;
      picker.busy = true;
      // Keep our ranking: the editor would sort matching labels first. `sortByLabel` is not in the stable API yet.
      Object.assign(picker, { sortByLabel: false });
      picker.onDidChangeValue((query) => {
        picker.busy = true;
        clearTimeout(timer);
        timer = setTimeout(() => void update(query).catch(reject), TYPING_PAUSE_MS);
      });
      picker.onDidAccept(() => {
        const hit = picker.selectedItems[0]?.hit;
        if (hit) resolve(hit);
      });
      picker.onDidHide(() => reject(new Cancelled()));
      picker.show();
      update('').catch(reject);
    });
  } finally {
    clearTimeout(timer);
    picker.dispose();
  }
}

async function itemsFor(corpus: Corpus, query: string): Promise<HitItem[]> {
  const words = await queryWords(query);
  if (words.length === 0) return [];
  const { hits, missing } = await searchCorpus(corpus, words, LIMIT);
  const note = { label: withoutIcons(t('Nothing matches {0}', missing.join(' '))), alwaysShow: true };
  return [...hits.map(itemOf), ...(missing.length > 0 ? [note] : [])];
}

function itemOf(hit: Hit): HitItem {
  const { text, source, line, commit, date, heading, status, deleted } = hit;
  const [title = '', ...rest] = text.split('\n');
  const statuses = { open: t('open'), done: t('done'), 'struck out': t('struck out'), superseded: t('superseded') };
  const [icon, place] =
    line !== null
      ? ['note', `${source}:${line}`]
      : deleted !== null
        ? ['history', t('{0}, deleted {1}', source, deleted)]
        : ['git-commit', t('commit {0}', shortId(commit ?? ''))];
  const facts = [date, place, status && statuses[status], rest.join(' ') || heading];
  return {
    label: `$(${icon}) ${withoutIcons(title)}`,
    detail: withoutIcons(facts.filter(Boolean).join(' · ')),
    alwaysShow: true,
    hit,
  };
}

async function showPast(documents: Documents, project: Project, { old, commit, date, text }: Hit): Promise<void> {
  if (!old) {
    const id = commit ?? '';
    await documents.show(`${shortId(id)}.diff`, await showCommit(requireRepository(project), id));
    return;
  }
  const version = (await readOldVersions(project, [old])).get(old) ?? { text, offset: 0 };
  const line = lineFinder(version.text)(version.offset) - 1;
  const { name, ext } = path.posix.parse(old.file);
  await showLine(documents.put(`${name} (${date ?? ''})${ext}`, version.text), line);
}

async function showLine(uri: vscode.Uri, line: number): Promise<void> {
  await vscode.window.showTextDocument(uri, { selection: new vscode.Range(line, 0, line, 0), preview: true });
}
