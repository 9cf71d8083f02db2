// Finds the errors in what a command printed: a compiler's or linter's diagnostics, and what was thrown with its stack.
import path from 'node:path';

export interface PrintedError {
  message: string;
  /** `file:line` in the project's own code. */
  place: string | undefined;
  /** The line gave its own place, as those of compilers and linters do. Programs also log errors that do no harm. */
  isDiagnostic: boolean;
  /** The index of its first line. */
  start: number;
  /** The indexes of the lines that hold its message and place. */
  lines: number[];
}

/** How far from its message an error's place is looked for. */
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
/** Runners and build tools say this of an error that they have printed elsewhere. */
const ECHO = /^(?:error: )?(?:\d* ?(?:sub)?(?:test|target)s? failed|aborting due to|could not compile)/;

/** In order. Paths inside the project must be relative to it. */
export function findErrors(lines: readonly string[]): PrintedError[] {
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

/** `previous` and `next` are where its neighbours start. */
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

/** How many of the following lines belong to the message: those up to its stack, else those set in below it. */
function bodyLength(line: string, following: readonly string[], isDiagnostic: boolean): number {
  const upTo = (ends: (text: string) => boolean): number =>
    [...following, undefined].findIndex((text) => text === undefined || ends(text));
  const indent = line.search(/\S/);
  if (PYTEST.test(line)) return upTo((text) => !/^E(?: |$)|^ {4}/.test(text));
  const stack = upTo((text) => FRAME.test(text) || RULE.test(text));
  if (!isDiagnostic && !isTap(line) && FRAME.test(following[stack] ?? '')) return stack;
  const goesOn = line.endsWith(':') ? 1 : 0;
  return Math.min(
    stack,
    Math.max(
      goesOn,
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
