// Why a command failed, in the words of its own output.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { CheckRecord } from '../journal/check-records';
import { findErrors, type PrintedError } from './results/errors';
import { streamsOf } from './test-output';

export interface Cause {
  /** The failing test that it explains, if the output shows that. */
  failure?: string;
  message: string;
  /** `file:line` */
  place?: string;
  /** The lines from which it was read. */
  excerpt: string;
}

export type Failing = Pick<CheckRecord, 'failures' | 'accepted'>;

/** An error, and the nearest line above it that names a failing test. */
type Headed = PrintedError & { title?: string; heading: number };

const HEADING_REACH = 200;
const LAST_LINES = 2;
/** What package managers and build tools add to any failure. */
const BOILERPLATE =
  /^(?:npm (?:ERR!|error|warn|notice)|> |\$ |\s*(?:ELIFECYCLE|ERR_PNPM)|error Command failed|error: script |info Visit|yarn run |g?make(?:\[\d+\])?: |Node\.js v|exit status )/i;

/** The errors of the new failures; else other errors; else the last lines. Accepted failures are passed over. */
export function findCauses(output: string, root: string, { failures, accepted }: Failing): Cause[] {
  const lines = plainLines(output, root);
  const errors = withHeadings(lines, failures.map(titleOf));
  const causeOf = ({ message, place, heading, lines: own }: Headed, failure?: string): Cause => ({
    failure,
    message,
    place,
    excerpt: (own.includes(heading) ? own : [heading, ...own]).map((index) => lines[index]).join('\n'),
  });

  const likeliest = errors.toSorted(
    (a, b) => Number(!a.place) - Number(!b.place) || a.start - a.heading - (b.start - b.heading),
  );
  const explained = failures.flatMap((failure) => {
    const index = likeliest.findIndex(({ title }) => title === titleOf(failure));
    return index < 0 ? [] : likeliest.splice(index, 1).map((error) => causeOf(error, failure));
  });
  const fresh = explained.filter(({ failure = '' }) => !accepted.includes(failure));
  if (fresh.length > 0) return fresh;

  const others = errors.filter(
    (error) => !explained.some(({ message, place }) => (place ? place === error.place : message === error.message)),
  );
  const diagnostics = others.filter(({ isDiagnostic }) => isDiagnostic);
  // What a program throws last is what ended it.
  const crash = others.findLast(({ place }) => place) ?? others.at(-1);
  const chosen = diagnostics.length > 0 ? diagnostics : crash ? [crash] : [];
  const distinct = new Map(chosen.map((error) => [`${error.place ?? ''} ${error.message}`, causeOf(error)]));
  if (distinct.size > 0) return [...distinct.values()];
  const unexplained = failures.filter((failure) => !accepted.includes(failure));
  return unexplained.length > 0 ? unexplained.flatMap((failure) => linesUnder(lines, failure)) : lastLines(lines);
}

function plainLines(output: string, root: string): string[] {
  const relative = output.replaceAll(`${pathToFileURL(root).href}/`, '').replaceAll(root + path.sep, '');
  return streamsOf(relative).flatMap(({ text }) =>
    // TAP turns what a test file prints into comments.
    (/^TAP version/m.test(text) ? text.replace(/^# /gm, '') : text)
      .split('\n')
      .map((line) => (BOILERPLATE.test(line) ? '' : line)),
  );
}

/** A test's own title, without its file and suites. */
function titleOf(failure: string): string {
  return failure.replace(/^.*(?: [>›] |::)| \(\d+\)$|…$/g, '');
}

function withHeadings(lines: readonly string[], titles: readonly string[]): Headed[] {
  const longestFirst = [...new Set(titles)].sort((a, b) => b.length - a.length);
  return findErrors(lines).map((error, nth, errors) => {
    const first = Math.max((errors[nth - 1]?.start ?? -1) + 1, error.start - HEADING_REACH);
    for (let heading = error.start - 1; heading >= first; heading--) {
      const title = longestFirst.find((candidate) => names(lines[heading] ?? '', candidate));
      if (title !== undefined) return { ...error, title, heading };
    }
    return { ...error, heading: error.start };
  });
}

function names(line: string, title: string): boolean {
  // Bun names a test below its error, and a stack names what was called.
  if (/^\(fail\) |^\s+at /.test(line)) return false;
  const at = line.indexOf(title);
  if (at >= 0) return !/\w/.test(line.charAt(at - 1) + line.charAt(at + title.length));
  // Mocha gives each suite a line of its own.
  return line.endsWith(':') && title.endsWith(` ${line.slice(0, -1).trim()}`);
}

/** For a script that prints a test's name, and sets in below it what went wrong. */
function linesUnder(lines: readonly string[], failure: string): Cause[] {
  const heading = lines.findIndex((line) => names(line, titleOf(failure)));
  if (heading < 0) return [];
  const [line = '', ...below] = lines.slice(heading, heading + 1 + LAST_LINES);
  const end = below.findIndex((text) => text.search(/\S/) <= line.search(/\S/));
  const own = end < 0 ? below : below.slice(0, end);
  return own.length > 0
    ? [{ failure, message: own.map((text) => text.trim()).join(' '), excerpt: [line, ...own].join('\n') }]
    : [];
}

function lastLines(lines: readonly string[]): Cause[] {
  const said = lines.filter((line) => /[\p{L}\d]/u.test(line));
  const alarming = said.filter((line) =>
    /(?<!\b0 |\bno )\b(?:error|fail|fatal|cannot|not found)|错误|錯誤|失败|失敗/i.test(line),
  );
  const last = (alarming.length > 0 ? alarming : said).slice(-LAST_LINES);
  return last.map((line) => ({ message: line.trim(), excerpt: line }));
}
