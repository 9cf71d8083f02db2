// Gathers the files, deleted lines and commit messages that a recall searches. Long files are split into chunks, so
// that a search parses only the chunks that contain one of its words.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { collectProblem, type Problem } from '../base/errors';
import { countMatches } from '../base/text';
import { readStateText } from '../base/text-file';
import { readCommitMessages, type CommitMessage } from '../git/commit-messages';
import type { Project } from '../git/project';
import { configuredFile, readCandidate } from '../notes/choice';
import { adrFolders, readAdrFolder } from '../notes/decisions/adr';
import type { Decision } from '../notes/decisions/read';
import { findCandidates } from '../notes/file-names';
import { filterNotes } from '../notes/find/choose';
import { isBeads } from '../notes/find/names';
import { findPackageNotes } from '../notes/find/packages';
import { searchNotes } from '../notes/find/search';
import { agesOf } from '../notes/history/ages';
import type { DeletedLine, Revision } from '../notes/history/blame';
import { readDeletedLines, readHistory } from '../notes/history/read';
import { readProgressFile } from '../notes/readers';
import { FINISHED_FOLDER, taskFilesIn, TASKS_FOLDER } from '../notes/task/files';
import { parseIssues, parseLog, parseMessage, parseNotes, parseRecord, type PassageFinder } from './passages';

export interface Document {
  /** A `file` is in the working tree. The other kinds exist only in history. */
  kind: 'file' | 'deleted' | 'commit';
  /** The file's path, or "commit". */
  source: string;
  text: string;
  /** The number of lines above this chunk of the file. */
  firstLine?: number;
  parse: () => PassageFinder;
  /** Lines count from 0. */
  writtenAt(line: number): Promise<Revision | undefined>;
  deleted?: Revision;
}

export interface Corpus {
  project: Project;
  /** If several documents contain the same text, the first is shown. */
  documents: Document[];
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
  const { notes, logs, records } = await listSources(project, problems);
  const archives = async (files: string[]): Promise<string[]> =>
    (await Promise.all(files.map((file) => archivesOf(project, file)))).flat();
  const read = async (file: string, parse: (text: string, file: string) => PassageFinder): Promise<Document[]> => {
    const text = (await collectProblem(problems, () => readStateText(project, file)))?.text;
    if (text === undefined) return [];
    const ages = once(async () => agesOf(text, await readHistory(project, file, 'whole')));
    const isRecord = records.some((record) => record.file === file);
    return (isRecord ? [{ text, firstLine: 0 }] : chunksOf(text)).map((chunk) => ({
      kind: 'file',
      source: file,
      ...chunk,
      parse: once(() => parse(chunk.text, file)),
      writtenAt: async (line) => (await ages()).writtenAt(chunk.firstLine + line),
    }));
  };
  const readDeleted = async (file: string): Promise<Document[]> =>
    deletedDocuments(file, (await collectProblem([], () => readDeletedLines(project, file))) ?? []);
  const documents = await Promise.all([
    ...records.map((record) => read(record.file, (text) => parseRecord(text, record))),
    ...[...logs, ...(await archives(logs))].map((file) => read(file, parseLog)),
    ...[...notes, ...(await archives(notes))].map((file) => read(file, isBeads(file) ? parseIssues : parseNotes)),
    // Beads rewrites an issue's line at each change, and keeps the closed ones.
    ...[...logs, ...notes].filter((file) => !isBeads(file)).map(readDeleted),
  ]);
  return documents.flat();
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
    parse: once(() => parseNotes(texts.join('\n'), file)),
    writtenAt: () => Promise.resolve(written),
    deleted,
  }));
}

function commitDocument({ commit, time, message }: CommitMessage): Document {
  return {
    kind: 'commit',
    source: 'commit',
    text: message,
    parse: once(() => parseMessage(message)),
    writtenAt: () => Promise.resolve({ commit, time }),
  };
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

export interface Sources {
  /** The likeliest first. */
  notes: string[];
  logs: string[];
  /** Architecture decision records, each a file. */
  records: Decision[];
}

async function listSources(project: Project, problems: Problem[]): Promise<Sources> {
  const named = await findCandidates(project.root);
  const folders = (await collectProblem(problems, () => adrFolders(project))) ?? [];
  const withConfigured = (kind: 'progress' | 'decisions', files: string[]): string[] => [
    ...new Set([configuredFile(project, kind) ?? [], files].flat()),
  ];
  const notes = await listNotes(project, withConfigured('progress', named.progress));
  const tasks = await Promise.all([TASKS_FOLDER, FINISHED_FOLDER].map((folder) => taskFilesIn(project.root, folder)));
  const packages = (await findPackageNotes(project)).map(({ file }) => file);
  const sources: Sources = { notes: [...new Set([...notes, ...tasks.flat(), ...packages])], logs: [], records: [] };
  for (const name of withConfigured('decisions', [...named.decisions, ...folders])) {
    const stats = await stat(path.resolve(project.root, name)).catch(() => undefined);
    if (stats?.isDirectory()) {
      sources.records.push(...((await collectProblem(problems, () => readAdrFolder(project, name, problems))) ?? []));
    } else if (stats) sources.logs.push(name);
  }
  return sources;
}

async function listNotes(project: Project, known: readonly string[]): Promise<string[]> {
  const guesses = (await searchNotes(project, known)).candidates.filter(({ file }) => !known.includes(file));
  const notes = guesses.every(({ needs }) => needs === 'text')
    ? guesses
    : await filterNotes(project, guesses, (file) => readCandidate(project, file, readProgressFile));
  return [...known, ...notes.map(({ file }) => file)];
}

/** The archives that Baton or people have made, such as `PROGRESS-archive.md` and `progress_archive_2025.txt`. */
async function archivesOf({ root }: Project, file: string): Promise<string[]> {
  const { dir, name } = path.posix.parse(file);
  const entries = await readdir(path.resolve(root, dir), { withFileTypes: true }).catch(() => []);
  const isArchive = (other: string): boolean =>
    other.toLowerCase().startsWith(name.toLowerCase()) && /^[\W_]?archive/i.test(other.slice(name.length));
  return entries
    .filter((entry) => !entry.isDirectory() && isArchive(entry.name))
    .map((entry) => path.posix.join(dir, entry.name));
}

export interface Chunk {
  text: string;
  /** The number of lines above the chunk. */
  firstLine: number;
}

const LONG_FILE = 128 * 1024;
const SHORTEST = 4 * 1024;
const LONGEST = 32 * 1024;
/** Where a chunk may begin, the best place first. */
const BEGINNINGS = [/\n(?=##? )/, /\n(?=### )/, /(?<=\n)\n(?=\S)/, /\n(?=\S)/];

function chunksOf(whole: string): Chunk[] {
  if (whole.length < LONG_FILE) return [{ text: whole, firstLine: 0 }];
  const text = whole.replace(/\r\n?/g, '\n');
  const chunks: Chunk[] = [];
  for (let [start, firstLine] = [0, 0]; start < text.length;) {
    const chunk = text.slice(start, endOfChunk(text, start));
    chunks.push({ text: chunk, firstLine });
    start += chunk.length;
    firstLine += countMatches(chunk, /\n/g);
  }
  return chunks;
}

function endOfChunk(text: string, start: number): number {
  const reach = text.slice(start + SHORTEST, start + LONGEST);
  for (const beginning of start + LONGEST < text.length ? BEGINNINGS : []) {
    const at = reach.search(beginning);
    if (at >= 0) return start + SHORTEST + at + 1;
  }
  return text.length;
}
