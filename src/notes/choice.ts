// Chooses one state file among those that the config names and those under the usual names.
import path from 'node:path';
import type { Config, StateKind } from '../base/config';
import { collectProblem, type Problem } from '../base/errors';
import type { HistoryPlace } from './history/read';

export type ConfiguredPlace = HistoryPlace & {
  config: Config;
  /** It is read for the brief, which needs little of the old part of very long notes. */
  abridges?: boolean;
};

export interface Content<T> {
  /** Undefined if it is foreign. */
  value: T | undefined;
  /** It holds no more than a template would. */
  isEmpty: boolean;
  /** The tool that owns the file, which Baton therefore only reads. */
  owner?: string;
  /** It has the name of this kind of file and holds something else, so it is never written. */
  isForeign?: boolean;
}

/** It adds warnings to `problems`, and throws a `FileError` for a file that cannot be read. */
export type Reader<T> = (place: ConfiguredPlace, file: string, problems: Problem[]) => Promise<Content<T> | undefined>;

export interface Source {
  /** The file or folder in use, even if it cannot be read. Undefined if the project has none. */
  file: string | undefined;
  /** The other files that could be meant. */
  others: string[];
  /** The tool that owns the file, which Baton therefore only reads. */
  owner?: string;
  /** The file has the name of this kind, and holds something else. */
  isForeign?: boolean;
}

export interface Found<T> {
  file: string;
  /** Undefined if the file is damaged, or is the config's and absent. */
  content: Content<T> | undefined;
  problems: Problem[];
}

export interface Choice<T> {
  source: Source;
  value: T | undefined;
  problems: Problem[];
}

export function configuredFile({ config }: ConfiguredPlace, kind: StateKind): string | undefined {
  const written = config.files[kind];
  return written && path.posix.normalize(written.replaceAll('\\', '/')).replace(/\/$/, '');
}

export async function readCandidate<T>(place: ConfiguredPlace, file: string, read: Reader<T>): Promise<Found<T>> {
  const problems: Problem[] = [];
  return { file, content: await collectProblem(problems, () => read(place, file, problems)), problems };
}

/** The config's file, and then the candidates that are of this kind or are damaged. */
export async function readCandidates<T>(
  place: ConfiguredPlace,
  configured: string | undefined,
  candidates: readonly string[],
  read: Reader<T>,
): Promise<Found<T>[]> {
  const files = [...new Set(configured ? [configured, ...candidates] : candidates)];
  const found = await Promise.all(files.map((file) => readCandidate(place, file, read)));
  return found.filter(
    ({ file, content, problems }) =>
      content !== undefined || file === configured || problems.some(({ severity }) => severity === 'error'),
  );
}

/** The config's choice; else the first that has something in it or is damaged; else the first. */
export function firstChoice<T>(found: readonly Found<T>[], configured: string | undefined): Found<T> | undefined {
  return found.find(({ file, content }) => file === configured || !content?.isEmpty) ?? found[0];
}

export async function choose<T>(
  place: ConfiguredPlace,
  kind: StateKind,
  candidates: readonly string[],
  read: Reader<T>,
): Promise<Choice<T>> {
  const configured = configuredFile(place, kind);
  const found = await readCandidates(place, configured, candidates, read);
  const chosen = firstChoice(found, configured);
  const others = found.filter((candidate) => candidate !== chosen).map(({ file }) => file);
  const { value, owner, isForeign } = chosen?.content ?? {};
  return { source: { file: chosen?.file, others, owner, isForeign }, value, problems: chosen?.problems ?? [] };
}
