// Gathers all that a recall searches. A search reads only the documents that hold one of its words.
import { collectProblem, type Problem } from '../../base/errors';
import { readStateText } from '../../base/text-file';
import { readCommitMessages, type CommitMessage } from '../../git/commit-messages';
import type { Project } from '../../git/project';
import { isBeads } from '../../notes/find/names';
import { agesOf } from '../../notes/history/ages';
import type { DeletedLine, Revision } from '../../notes/history/blame';
import { readDeletedLines, readHistory } from '../../notes/history/read';
import { chunksOf } from './chunks';
import { cutIssues, cutLog, cutMessage, cutNotes, cutRecord, type Cut } from './formats';
import { archivesOf, listSources } from './sources';

export interface Document {
  /** A `file` is in the project now. The others are only in its history. */
  kind: 'file' | 'deleted' | 'commit';
  /** The file's path, or "commit". */
  source: string;
  text: string;
  /** The number of lines above it in its file. */
  firstLine?: number;
  passages: Cut;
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
  const { notes, logs, records } = await listSources(project, problems);
  const archives = async (files: string[]): Promise<string[]> =>
    (await Promise.all(files.map((file) => archivesOf(project, file)))).flat();
  const read = async (file: string, cut: (text: string, file: string) => Cut): Promise<Document[]> => {
    const text = (await collectProblem(problems, () => readStateText(project, file)))?.text;
    if (text === undefined) return [];
    const ages = once(async () => agesOf(text, await readHistory(project, file, 'whole')));
    const isRecord = records.some((record) => record.file === file);
    return (isRecord ? [{ text, firstLine: 0 }] : chunksOf(text)).map((chunk) => ({
      kind: 'file',
      source: file,
      ...chunk,
      passages: lazily(() => cut(chunk.text, file)),
      writtenAt: async (line) => (await ages()).writtenAt(chunk.firstLine + line),
    }));
  };
  const readDeleted = async (file: string): Promise<Document[]> =>
    deletedDocuments(file, (await collectProblem([], () => readDeletedLines(project, file))) ?? []);
  const documents = await Promise.all([
    ...records.map((record) => read(record.file, (text) => cutRecord(text, record))),
    ...[...logs, ...(await archives(logs))].map((file) => read(file, cutLog)),
    ...[...notes, ...(await archives(notes))].map((file) => read(file, isBeads(file) ? cutIssues : cutNotes)),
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
    passages: lazily(() => cutNotes(texts.join('\n'), file)),
    writtenAt: () => Promise.resolve(written),
    deleted,
  }));
}

function commitDocument({ commit, time, message }: CommitMessage): Document {
  return {
    kind: 'commit',
    source: 'commit',
    text: message,
    passages: lazily(() => cutMessage(message)),
    writtenAt: () => Promise.resolve({ commit, time }),
  };
}

function lazily(cut: () => Cut): Cut {
  const parsed = once(cut);
  return (isWanted) => parsed()(isWanted);
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
