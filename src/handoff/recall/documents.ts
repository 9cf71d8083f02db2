// Gathers all that a recall searches. A search reads only the documents that hold one of its words.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { collectProblem, type Problem } from '../../base/errors';
import { readTextFile } from '../../base/text-file';
import { readCommitMessages, type CommitMessage } from '../../git/commit-messages';
import type { Project } from '../../git/project';
import type { Decision } from '../../notes/decisions/read';
import { agesOf } from '../../notes/history/ages';
import { linesOf, type DeletedLine, type Revision } from '../../notes/history/blame';
import { readDeletedLines, readHistory } from '../../notes/history/read';
import { scanBlocks } from '../../notes/outline/blocks';
import { parseOnce } from '../../notes/parse-cache';
import type { Progress } from '../../notes/progress/read';
import { readDecisionFile } from '../../notes/readers';
import { readOutline } from '../../notes/regroup';
import { readStateFiles } from '../../notes/state-files';
import { blocksOf, passageOf, passagesOf, passagesOfIssues, passagesOfLines, type Passage } from './passages';

export interface Document {
  /** A `file` is in the project now. The others are only in its history. */
  kind: 'file' | 'deleted' | 'commit';
  /** The file's path, or "commit". */
  source: string;
  text: string;
  /** It may leave out those that have no wanted text. */
  passages(isWanted: (text: string) => boolean): Passage[];
  /** Lines count from 0. */
  writtenAt(line: number): Promise<Revision | undefined>;
  deleted?: Revision;
}

export interface Corpus {
  project: Project;
  /** Where several say the same, the first is the one to show. */
  documents: Document[];
  /** The files that could not be searched. */
  problems: Problem[];
}

export async function readCorpus(project: Project): Promise<Corpus> {
  const problems: Problem[] = [];
  const [files, messages] = await Promise.all([
    readFiles(project, problems),
    project.repo ? readCommitMessages(project.repo) : [],
  ]);
  return { project, documents: [...files, ...messages.map(commitDocument)], problems };
}

async function readFiles(project: Project, problems: Problem[]): Promise<Document[]> {
  const { progress, otherNotes, decisions, sources } = await readStateFiles(project, 'whole');
  const notes = progress ? [progress, ...otherNotes] : otherNotes;
  const logs = [sources.decisions.file ?? [], sources.decisions.others].flat();
  const unchosen = await Promise.all(
    sources.decisions.others.map((file) => collectProblem(problems, () => readDecisionFile(project, file, problems))),
  );
  const decided = [...(decisions?.items ?? []), ...unchosen.flatMap((log) => log?.value.items ?? [])];
  const decidedIn = (name: string): Decision[] => decided.filter(({ file }) => file === name);
  const records = decided.filter(({ file }) => logs.includes(path.posix.dirname(file)));
  const names = new Set([
    ...logs.filter((log) => !records.some(({ file }) => path.posix.dirname(file) === log)),
    ...[sources.progress.file ?? [], notes.map(({ file }) => file), sources.progress.others].flat(),
  ]);

  const read = async (file: string): Promise<Document[]> => {
    const parsed = notes.find((other) => other.file === file);
    if (parsed && !isTracker(file)) return [notesDocument(parsed, decidedIn(file))];
    return (await collectProblem(problems, () => fileDocuments(project, file, decidedIn(file)))) ?? [];
  };
  const readDeleted = async (file: string): Promise<Document[]> =>
    deletedDocuments(file, (await collectProblem([], () => readDeletedLines(project, file))) ?? []);
  const archives = (await Promise.all(Array.from(names, (file) => archivesOf(project, file)))).flat();
  const documents = await Promise.all([
    ...records.map(async (record) => (await collectProblem(problems, () => recordDocuments(project, record))) ?? []),
    ...Array.from(new Set([...names, ...archives]), read),
    ...[...names].filter((file) => !isTracker(file)).map(readDeleted),
  ]);
  return documents.flat();
}

/** A tracker rewrites an issue's line at each change, and keeps the closed ones. */
function isTracker(file: string): boolean {
  return file.endsWith('.jsonl');
}

/** Baton's own, and those that people make: `PROGRESS-archive.md`, `progress_archive_2025.txt`. */
async function archivesOf({ root }: Project, file: string): Promise<string[]> {
  const { dir, name } = path.posix.parse(file);
  const entries = await readdir(path.resolve(root, dir), { withFileTypes: true }).catch(() => []);
  const isArchive = (other: string): boolean =>
    other.toLowerCase().startsWith(name.toLowerCase()) && /^[\W_]?archive/i.test(other.slice(name.length));
  return entries
    .filter((entry) => !entry.isDirectory() && isArchive(entry.name))
    .map((entry) => path.posix.join(dir, entry.name));
}

function notesDocument(notes: Progress, decisions: readonly Decision[]): Document {
  return {
    kind: 'file',
    source: notes.file,
    text: notes.outline.lines.join('\n'),
    passages: (isWanted) => passagesOf(notes.outline, decisions, isWanted),
    writtenAt: (line) => Promise.resolve(notes.writtenAt(line)),
  };
}

async function fileDocuments(project: Project, file: string, decisions: readonly Decision[]): Promise<Document[]> {
  const text = (await readTextFile(project, file))?.text;
  if (text === undefined) return [];
  const passages = await parseOnce(project, `recall:${file}`, text, () =>
    isTracker(file) ? passagesOfIssues(text) : passagesOf(readOutline(file, text), decisions),
  );
  return [fileDocument(project, file, text, () => passages)];
}

/** An architecture decision record is one passage, which begins at its title. */
async function recordDocuments(project: Project, { file, date, superseded }: Decision): Promise<Document[]> {
  const text = (await readTextFile(project, file))?.text ?? '';
  const passages = (): Passage[] => {
    const lines = linesOf(text);
    const nodes = scanBlocks(lines, false);
    const title = nodes.findIndex(({ type }) => type !== 'code');
    return [passageOf(blocksOf(nodes.slice(title), lines), { decision: { date, superseded } })];
  };
  return [fileDocument(project, file, text, once(passages))];
}

function fileDocument(project: Project, file: string, text: string, passages: () => Passage[]): Document {
  const ages = once(async () => agesOf(text, await readHistory(project, file, 'whole')));
  return { kind: 'file', source: file, text, passages, writtenAt: async (line) => (await ages()).writtenAt(line) };
}

/** The lines that were written together and deleted together are one document. Newest first. */
function deletedDocuments(file: string, lines: readonly DeletedLine[]): Document[] {
  const isSame = (a: Revision, b: Revision): boolean => a.commit === b.commit && a.time === b.time;
  const runs: (Omit<DeletedLine, 'text'> & { texts: string[] })[] = [];
  for (const { text, written, deleted } of lines) {
    const run = runs.at(-1);
    if (run && isSame(run.written, written) && isSame(run.deleted, deleted)) run.texts.push(text);
    else runs.push({ written, deleted, texts: [text] });
  }
  return runs.reverse().map(({ written, deleted, texts }) => ({
    kind: 'deleted',
    source: file,
    text: texts.join('\n'),
    passages: once(() => passagesOfLines(file, texts)),
    writtenAt: () => Promise.resolve(written),
    deleted,
  }));
}

function commitDocument({ commit, time, message }: CommitMessage): Document {
  const passages = (): Passage[] => {
    const [subject = '', ...body] = message.split('\n');
    const lines = ['', ...body];
    return [passageOf([{ line: 0, raw: subject }, ...blocksOf(scanBlocks(lines, false), lines)])];
  };
  return {
    kind: 'commit',
    source: 'commit',
    text: message,
    passages: once(passages),
    writtenAt: () => Promise.resolve({ commit, time }),
  };
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
