// Finds and reads JUnit XML reports.
import path from 'node:path';
import sax from 'sax';
import { escapePath, glob } from 'tinyglobby';
import { isInside, relativeName } from '../../base/paths';
import type { TestFailure, TestResults } from './results';

type Attributes = Partial<Record<string, string>>;

interface Case extends TestFailure {
  state: 'passed' | 'failed' | 'skipped';
  /** The `message` of its failure, and the text inside it. */
  message?: string;
  text?: string;
}

export interface JunitReport extends TestResults {
  /** For each failing test, its title followed by its error. */
  messages: string[];
}

interface Suite {
  attributes: Attributes;
  cases: Case[];
  hasSuites: boolean;
}

const SUITES = ['testsuites', 'testsuite'];
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|php)$/;

export function findReports(root: string, pattern: string): Promise<string[]> {
  const name = pattern.replaceAll('\\', '/');
  const ignore = ['node_modules', '.git'].filter((folder) => !name.split('/').includes(folder));
  return glob([name, escapePath(name)], {
    cwd: root,
    dot: true,
    expandDirectories: false,
    followSymbolicLinks: !name.includes('**'),
    ignore: ignore.map((folder) => `**/${folder}/**`),
  });
}

/**
 * Undefined for XML that is not a JUnit report. Throws if the XML is invalid or truncated. With `exitedWith0`, a test
 * that is listed as failed and then as passed is treated as retried.
 */
export function parseJunit(xml: string, root: string, exitedWith0: boolean): JunitReport | undefined {
  const parser = sax.parser(true);
  const open: Suite[] = [];
  const cases: Case[] = [];
  const unnamed: number[] = [];
  const elements: string[] = [];
  const tops: string[] = [];
  parser.onerror = (error) => {
    // Mocha writes a terminal's colour codes as references, which XML forbids.
    if (!error.message.startsWith('Invalid character entity')) throw error;
    parser.resume();
  };
  parser.onopentag = ({ name, attributes: given }) => {
    const attributes = given as Attributes;
    const [suite, parent] = [open.at(-1), elements.at(-1)];
    const test = parent === 'testcase' ? suite?.cases.at(-1) : undefined;
    (parent === undefined ? tops : []).push(name);
    elements.push(name);
    if (SUITES.includes(name)) {
      if (suite) suite.hasSuites = true;
      open.push({
        attributes: name === 'testsuite' ? attributes : { ...attributes, name: '' },
        cases: [],
        hasSuites: false,
      });
    } else if (name === 'testcase') suite?.cases.push(caseOf(attributes, open, root));
    else if (name === 'failure' || name === 'error') {
      if (!test) suite?.cases.push({ file: '', title: suite.attributes.name || name, isSuite: true, state: 'failed' });
      else if (test.state !== 'skipped') Object.assign(test, { state: 'failed', message: attributes.message });
    } else if (name === 'skipped' && test && (test.state === 'passed' || attributes.type === 'todo')) {
      test.state = 'skipped';
    }
  };
  parser.ontext = parser.oncdata = (text) => {
    const test = ['failure', 'error'].includes(elements.at(-1) ?? '') ? open.at(-1)?.cases.at(-1) : undefined;
    if (test) Object.assign(test, detailsIn(text, test, root), { text: (test.text ?? '') + text });
  };
  parser.onclosetag = (name) => {
    elements.pop();
    const suite = SUITES.includes(name) ? open.pop() : undefined;
    if (!suite) return;
    const { tests, failures = 0, errors = 0 } = suite.attributes;
    const wasRetried = exitedWith0 || suite.cases.length > Number(tests);
    for (const test of wasRetried ? lastAttempts(suite.cases, exitedWith0) : suite.cases) cases.push(test);
    // A suite may count a failure that it does not list.
    if (!suite.hasSuites && !suite.cases.some(({ state }) => state !== 'passed')) {
      unnamed.push(Number(failures) + Number(errors) || 0);
    }
  };
  parser.write(xml).close();
  if (tops.length === 0) throw new Error('The file is empty.');
  if (!tops.some((name) => SUITES.includes(name))) return undefined;
  const having = (wanted: Case['state']): Case[] => cases.filter(({ state }) => state === wanted);
  return {
    tests: {
      passed: having('passed').length,
      failed: unnamed.reduce((all, count) => all + count, having('failed').length),
      skipped: having('skipped').length,
    },
    failures: having('failed').map(({ file, title, isSuite }) => ({ file, title, isSuite })),
    messages: having('failed').map(
      ({ title, message = '', text = '' }) => `${title}\n${(text.trim() || message).replace(/^(?!E {3})/gm, '  ')}`,
    ),
  };
}

function caseOf({ name = '', classname = '', file, status }: Attributes, suites: readonly Suite[], root: string): Case {
  const names = suites.map(({ attributes }) => attributes.name ?? '').filter(Boolean);
  const named = file ?? suites.findLast(({ attributes }) => attributes.file)?.attributes.file;
  // node:test gives every test the class "test", and nests suites. Jest repeats the title as the class.
  const group = classname === 'test' ? names : classname === name ? [] : [classname];
  const place = named ?? [classname, ...names].find((text) => SOURCE_FILE.test(text)) ?? '';
  const hasFile = place !== '' || classname === 'test';
  const title = relativeTo(
    root,
    [...(hasFile ? group.filter((text) => text && text !== place) : []), name].join(' > '),
  );
  return {
    file: hasFile ? relativeTo(root, place) : (group[0] ?? ''),
    title,
    isSuite: SOURCE_FILE.test(title) && !/\s/.test(title),
    state: /^(?:notrun|disabled|skipped)$/.test(status ?? '') ? 'skipped' : 'passed',
  };
}

/** Playwright names a test's project only in its failure. Jest and Node 20 name its file only in the stack. */
function detailsIn(failure: string, { file, title }: Case, root: string): Partial<TestFailure> {
  const project = /^\s*(\[.+?\]) › /.exec(failure)?.[1];
  if (project !== undefined) return { title: `${project} › ${file} › ${title}` };
  const frame = /^ +at (?:.*\()?(?:file:\/\/)?(.+(?:\.test|\.spec|__tests__.+)\.[cm]?[jt]sx?):\d+:\d+/m.exec(
    failure,
  )?.[1];
  return file === '' && frame !== undefined ? { file: relativeTo(root, frame) } : {};
}

function relativeTo(root: string, name: string): string {
  return path.isAbsolute(name) && isInside(root, name) ? relativeName(root, name) : name;
}

/** Drops a test's earlier attempts. With `onlyFailed`, drops only failed ones, since tests may share a title. */
function lastAttempts(cases: readonly Case[], onlyFailed: boolean): Case[] {
  const keyOf = ({ file, title }: Case): string => `${file}\0${title}`;
  const last = new Map(cases.map((test) => [keyOf(test), test]));
  return cases.filter((test) => last.get(keyOf(test)) === test || (onlyFailed && test.state !== 'failed'));
}
