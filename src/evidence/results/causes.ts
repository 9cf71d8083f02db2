// Extracts the causes of a failure from a command's output: diagnostics, and exceptions with their stacks.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { CheckRecord } from '../../journal/evidence-records';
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

export type FailureNames = Pick<CheckRecord, 'failures' | 'accepted'>;

/** An error, and the nearest line above it that names a failing test. */
type Headed = PrintedError & { title?: string; heading: number };

const HEADING_REACH = 200;
const LAST_LINES = 2;
/** What package managers and build tools add to any failure. */
const BOILERPLATE =
  /^(?:npm (?:ERR!|error|warn|notice)|> |\$ |\s*(?:ELIFECYCLE|ERR_PNPM)|error Command failed|error: script |info Visit|yarn run |g?make(?:\[\d+\])?: |Node\.js v|exit status )/i;

/** Returns the errors of new failures, else other errors, else the last lines. Skips accepted failures. */
export function findCauses(output: string, root: string, { failures, accepted }: FailureNames): Cause[] {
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
  // The last error that a program throws is the one that ended it.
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
  // These are not headings: Bun prints a test's name below its error, and a stack lists function names.
  if (/^\(fail\) |^\s+at /.test(line)) return false;
  const at = line.indexOf(title);
  if (at >= 0) return !/\w/.test(line.charAt(at - 1) + line.charAt(at + title.length));
  // Mocha gives each suite a line of its own.
  return line.endsWith(':') && title.endsWith(` ${line.slice(0, -1).trim()}`);
}

/** For a script that prints a test's name, with the error indented below it. */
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

export interface PrintedError {
  message: string;
  /** `file:line` in the project's own code. */
  place: string | undefined;
  /** The line includes its location, as a compiler's does. Other errors may be harmless log messages. */
  isDiagnostic: boolean;
  /** The index of its first line. */
  start: number;
  /** The indexes of the lines that contain its message and location. */
  lines: number[];
}

/** How many lines from the message to search for an error's location. */
const REACH = 60;
const MESSAGE_LINES = 12;
const MOST_ERRORS = 300;

/** `a.js:3`, `a.ts(3,14)`, `A.java:[3,14]`, `A.cs:line 3` and `"a.py", line 3`. */
const PLACE =
  /(?<![^\s("'[])(?:file:\/\/)?((?:[A-Z]:)?[^\s:()"'[]+\.[a-z]\w{0,7})(?::\[?|:line |\((?=\d+,\d+\))|", line )(\d+)/i;
const DIAGNOSTIC = new RegExp(
  `^\\s*(?:\\[ERROR\\] |e: )?${PLACE.source}(?:[:,]\\d+)?(?:\\)?:|\\]| -) +(?<text>.+)`,
  'i',
);
const NO_ERROR = /^\s*(?:\w*warning|note|help|info)\b|^in \S+$/i;
/** ESLint and Stylelint name the file once, above its problems. */
const LISTED = /^ +(\d+):\d+ +(?:error|✖) +(.+)/;
const THROWN =
  /^\s*(?:Uncaught |Exception in thread ".*" |Failure\/)?(?:[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|(?:error|fatal|panic)(?:\[\w+\])?: |Error Message:|thread '.*panicked at )/;
const PYTEST = /^E {3}/;
/** After these, Jest and PHPUnit print a message of any form. */
const HEADING = /^ {2}● (?!Console$)|^\d+\) \S+::/;
const ARROW = /^ *--> /;
const FRAME = /^\s*(?:at |❯ |--> |# \.?\/|Require stack:|Stack Trace:|note: )|^\s*(?:> *)?\d* *\|(?: |$)/;
const RULE = /^\s*[-=_⎯─]{3}/;
const FOREIGN =
  /node_modules|site-packages|^(?:internal|\.\.)\/|node:|\bat (?:java|jdk|sun|org\.(?:junit|opentest4j))\./;
/** Runners and build tools print these about an error that they have already printed. */
const ECHO = /^(?:error: )?(?:\d* ?(?:sub)?(?:test|target)s? failed|aborting due to|could not compile)/;

/** Paths inside the project must be relative to it. */
function findErrors(lines: readonly string[]): PrintedError[] {
  const starts = [...lines.keys()].filter((index) => startsError(lines, index));
  const errors = starts
    .slice(0, MOST_ERRORS)
    .map((start, nth) => readError(lines, start, starts[nth - 1] ?? -1, starts[nth + 1] ?? lines.length));
  return errors.filter(({ message }) => message !== '' && !ECHO.test(message));
}

function startsError(lines: readonly string[], index: number): boolean {
  const [line = '', before = '', after = ''] = [lines[index], lines[index - 1], lines[index + 1]];
  if (line === '') return false;
  if (PYTEST.test(line)) return !/^E(?: |$)/.test(before);
  const diagnostic = DIAGNOSTIC.exec(line)?.groups?.text;
  if (diagnostic !== undefined) return !NO_ERROR.test(diagnostic) && ownPlace(line) !== undefined;
  return (
    LISTED.test(line) ||
    THROWN.test(line) ||
    HEADING.test(before || (lines[index - 2] ?? '')) ||
    (ARROW.test(after) && !NO_ERROR.test(line))
  );
}

/** `previous` and `next` are the first lines of the neighbouring errors. */
function readError(lines: readonly string[], start: number, previous: number, next: number): PrintedError {
  const line = lines[start] ?? '';
  const listed = LISTED.exec(line);
  if (listed) {
    const heading = lines.findLastIndex((above, index) => index < start && /^\S/.test(above));
    const place = `${lines[heading] ?? ''}:${listed[1] ?? ''}`;
    return { message: joined([listed[2] ?? '']), place, isDiagnostic: true, start, lines: [heading, start] };
  }
  const diagnostic = DIAGNOSTIC.exec(line)?.groups?.text;
  const following = lines.slice(start + 1, Math.min(next, start + REACH));
  const body = following.slice(0, Math.min(MESSAGE_LINES, bodyLength(line, following, diagnostic !== undefined)));
  const end = start + 1 + body.length;
  const below = range(start, start + 1 + following.length);
  const above = range(Math.max(previous + 1, start - REACH), start).reverse();
  // Python prints the innermost call last, above the message, and pytest may repeat it just below.
  const order = PYTEST.test(line)
    ? [...range(end, end + 2).filter((index) => !lines[index]?.includes(': in ')), ...above]
    : above.some((index) => /^ +File "/.test(lines[index] ?? ''))
      ? above
      : [...below, ...above.slice(0, 5)];
  const heading = above.slice(0, 2).find((index) => HEADING.test(lines[index] ?? ''));
  const at = diagnostic === undefined ? order.find((index) => ownPlace(lines[index] ?? '')) : start;
  return {
    message: messageOf(diagnostic ?? line, body, following),
    place: at === undefined ? undefined : ownPlace(lines[at] ?? ''),
    isDiagnostic: diagnostic !== undefined || ARROW.test(following[0] ?? ''),
    start,
    lines: range(Math.min(heading ?? start, at ?? start), Math.max(end, (at ?? 0) + 1)),
  };
}

/** How many following lines belong to the message: those up to the stack, or else those indented below it. */
function bodyLength(line: string, following: readonly string[], isDiagnostic: boolean): number {
  const upTo = (ends: (text: string) => boolean): number =>
    [...following, undefined].findIndex((text) => text === undefined || ends(text));
  const indent = line.search(/\S/);
  if (PYTEST.test(line)) return upTo((text) => !/^E(?: |$)|^ {4}/.test(text));
  const stack = upTo((text) => FRAME.test(text) || RULE.test(text));
  if (!isDiagnostic && !isTap(line) && FRAME.test(following[stack] ?? '')) return stack;
  const continuation = line.endsWith(':') ? 1 : 0;
  return Math.min(
    stack,
    Math.max(
      continuation,
      upTo((text) => (text !== '' || !isTap(line)) && text.search(/\S/) <= indent),
    ),
  );
}

/** node:test gives an error as YAML, with its class under another key. */
function isTap(line: string): boolean {
  return /^ +error: (?:[|>]-?$|['"`])/.test(line);
}

function messageOf(first: string, body: readonly string[], following: readonly string[]): string {
  if (!isTap(first)) {
    const parts = [first.replace(/^thread '.*panicked at \S+:$/, ''), ...body];
    return joined(PYTEST.test(first) ? parts.map((part) => part.replace(/^E/, '')) : parts);
  }
  const name = /^ +name: '(\w+)'$/m.exec(following.slice(0, body.length + 2).join('\n'))?.[1];
  return joined([name ? `${name}:` : '', /error: (['"`])(.*)\1$/.exec(first)?.[2] ?? '', ...body]);
}

function joined(parts: readonly string[]): string {
  return parts.join(' ').replace(/\s+/g, ' ').trim();
}

function ownPlace(line: string): string | undefined {
  const [, file, number = ''] = PLACE.exec(line) ?? [];
  if (file === undefined || FOREIGN.test(line) || path.win32.isAbsolute(file)) return undefined;
  return `${file.replace(/^\.\//, '')}:${number}`;
}

function range(from: number, to: number): number[] {
  return Array.from({ length: Math.max(0, to - from) }, (_, offset) => from + offset);
}
