// Chooses one state file from the configured file and the files with default names.
import path from 'node:path';
import type { Config, StateKind } from '../base/config';
import { collectProblem, type Problem } from '../base/errors';
import type { Text } from '../base/message';
import type { HistoryPlace } from './history/read';

export type ConfiguredPlace = HistoryPlace & {
  config: Config;
  /** Skip the old part of very long notes. Set for the brief, which needs little of it. */
  abridges?: boolean;
};

export interface Content<T> {
  /** Undefined if `isForeign` is set. */
  value: T | undefined;
  /** The file contains no more than a template. */
  isEmpty: boolean;
  /** The tool that owns the file, which Baton therefore only reads. */
  owner?: Text;
  /** The file has a state file's name but unrelated content, so it is never written. */
  isForeign?: boolean;
}

/** Adds warnings to `problems`, and throws a `FileError` if the file cannot be read. */
export type Reader<T> = (place: ConfiguredPlace, file: string, problems: Problem[]) => Promise<Content<T> | undefined>;

export interface StateFileSource {
  /** The file or folder in use, even if it cannot be read. Undefined if the project has none. */
  file: string | undefined;
  /** The candidates that were not chosen. */
  others: string[];
  /** The tool that owns the file, which Baton therefore only reads. */
  owner?: Text;
  /** The file has a state file's name but unrelated content. */
  isForeign?: boolean;
}

export interface Found<T> {
  file: string;
  /** Undefined if the file is damaged, or is configured but missing. */
  content: Content<T> | undefined;
  problems: Problem[];
}

export interface Choice<T> {
  source: StateFileSource;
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

/** Reads the configured file, then the candidates. Omits candidates that are missing or unrelated. */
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

/** The configured file, else the first that is non-empty or damaged, else the first. */
export function firstChoice<T>(found: readonly Found<T>[], configured: string | undefined): Found<T> | undefined {
  return found.find(({ file, content }) => file === configured || !content?.isEmpty) ?? found[0];
}

export async function chooseStateFile<T>(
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
