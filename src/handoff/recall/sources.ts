// Lists the files that a recall searches. Unlike a status, it need not choose among them, and so need not parse them.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { collectProblem, type Problem } from '../../base/errors';
import type { Project } from '../../git/project';
import { findCandidates } from '../../notes/candidates';
import { configuredFile, readCandidate } from '../../notes/choice';
import { adrFolders, readAdrFolder } from '../../notes/decisions/adr';
import type { Decision } from '../../notes/decisions/read';
import { searchNotes } from '../../notes/find/search';
import { notesAmong } from '../../notes/find/vet';
import { readProgressFile } from '../../notes/readers';

export interface Sources {
  /** The likeliest first. */
  notes: string[];
  logs: string[];
  /** Architecture decision records, each a file. */
  records: Decision[];
}

export async function listSources(project: Project, problems: Problem[]): Promise<Sources> {
  const named = await findCandidates(project.root);
  const folders = (await collectProblem(problems, () => adrFolders(project))) ?? [];
  const withConfigured = (kind: 'progress' | 'decisions', files: string[]): string[] => [
    ...new Set([configuredFile(project, kind) ?? [], files].flat()),
  ];
  const sources: Sources = {
    notes: await listNotes(project, withConfigured('progress', named.progress)),
    logs: [],
    records: [],
  };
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
    : await notesAmong(project, guesses, (file) => readCandidate(project, file, readProgressFile));
  return [...known, ...notes.map(({ file }) => file)];
}

/** Baton's own, and those that people make: `PROGRESS-archive.md`, `progress_archive_2025.txt`. */
export async function archivesOf({ root }: Project, file: string): Promise<string[]> {
  const { dir, name } = path.posix.parse(file);
  const entries = await readdir(path.resolve(root, dir), { withFileTypes: true }).catch(() => []);
  const isArchive = (other: string): boolean =>
    other.toLowerCase().startsWith(name.toLowerCase()) && /^[\W_]?archive/i.test(other.slice(name.length));
  return entries
    .filter((entry) => !entry.isDirectory() && isArchive(entry.name))
    .map((entry) => path.posix.join(dir, entry.name));
}
