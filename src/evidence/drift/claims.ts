// Finds statements about the present in the notes that the repository could contradict. It only reads text.
import { descendants, type Node } from '../../notes/outline/node';
import { batonLabelOf, hasReservedLabel } from '../../notes/progress/handoff-records';
import type { Progress } from '../../notes/progress/read';
import { isWrittenByBaton } from '../../notes/progress/state';
import { translationsOf } from '../../notes/wording';

export interface NotesClaim {
  /** The claim, exactly as written. */
  text: string;
  line: number;
}

export interface NotesClaims {
  commits: NotesClaim[];
  paths: NotesClaim[];
  /** `failing` is the number of tests that the notes say fail. */
  tests: (NotesClaim & { failing: number })[];
  allDone: NotesClaim[];
}

const LONGEST_LINE = 1000;
const MOST_CLAIMS = 20;
/** Outside the section on the current state, a line from an older session describes the past. */
const RECENT_SESSIONS = 2;

const COMMIT =
  /(?:\bcommit(?:ted)?\b|\bHEAD\b|提交|コミット)[^\n\d]{0,24}?(?<![\w/-])((?=[a-f]*\d)[0-9a-f]{7,40})(?![\w-])/gi;
const PATH =
  /(?<![\w./@:~-])(?:\.\/)?((?:[\w.@-]+\/)+[\w.@-]*[\w/]|[\w-][\w.-]*\.[a-z]\w{0,5}\b)|`([^`\s]*[./][^`\s:]*)(?::\d+)?`/g;
/** A path with Chinese, or with spaces in backticks. A false match is harmless: only deleted paths are reported. */
const WIDE_PATH = /(?<![\w./@:~-])([\w.@-]+\/[\p{L}\p{N}_./@-]*?\.[a-z][a-z0-9]{0,5})(?![\w/]|\.\w)|`([^`:]+\.\w+)`/gu;
/** A plan, a condition or a denial is not a claim. */
const HEDGED =
  /\b(?:not|no longer|never|nearly|almost|until|once|when|if|after|before|unless|except|should|must|will|would|need|needs|ensure|make sure|get|verify that|check that|were|was)\b|n['’]t\b|\?|未|不是|没有|沒有|并非|尚|确保|確保|需要|直到|之后|之後|[后後]再|除了|？|ていない|ません|まで/i;
const ABOUT_TESTS = /\b(?:tests?|specs?|suite|pytest|jest|vitest)\b|测试|測試|テスト/i;
const TEST_RESULTS: [RegExp, (numbers: number[]) => number][] = [
  [
    /(\d+) ?(?:\/|of|out of) ?(\d+)(?: tests?)? ?(?:pass|green|通[过過]|成功|合格)\w*/i,
    ([passed = 0, all = 0]) => all - passed,
  ],
  [/(?:pass\w*|通[过過]|成功)[ :：(（]*(\d+) ?\/ ?(\d+)/i, ([passed = 0, all = 0]) => all - passed],
  [/(\d+)(?: tests?| 个| 個|个|個)? ?(?:fail(?:ing|ed|ures?|s)?\b|失[败敗])/i, ([failed = 0]) => failed],
  [
    /\ball(?: \d+)?(?: \w+)? tests?(?: are| now)? (?:pass(?:ing|ed)?|green)\b|\btests?(?: status| suite)?\W{0,6}(?:are |is |all |\d+ )*(?:pass(?:ing|ed|es)?|green)\b|\b\d+ (?:tests? )?pass(?:ing|ed)\b|(?:测试|測試)[^，。；]{0,8}通[过過]|全部通[过過]|テスト[^、。]{0,8}(?:成功|合格|パス)/i,
    () => 0,
  ],
];
const ALL_DONE =
  /\ball(?: \d+| the| planned)* (?:features|stories|tasks|work)(?: are| is| have been| has been| now)* (?:done|complete[d]?|implemented|finished|pass(?:ing|ed)?)\b|(?:^|[:.!—] ?)\W*(?:all done|everything is (?:done|complete|finished|implemented))\b(?! (?:with|for|in)\b)|\bproject(?: is| status)?\W{0,4}(?:now |100% )?(?:complete[d]?|finished|done)\b|(?:所有|全部)的?(?:功能|任务|任務)[均都已全部经經]*(?:完成|实现|實現|通[过過])|(?:^|[：:，。] ?|项目|專案|功能)已?全部完成|(?:すべて|全て)の?(?:機能)?[がを]?完了/i;

export function claimsOf(progress: Progress): NotesClaims {
  const present = presentLines(progress);
  const asserted = present.filter(({ text }) => !HEDGED.test(text));
  const steps = progress.next.flatMap(({ node, group }) =>
    node === group?.node ? [node] : [node, ...descendants(node)],
  );
  return {
    commits: found(present, [COMMIT]),
    paths: found(steps.map(lineOf), [PATH, WIDE_PATH]),
    tests: asserted.filter(({ text }) => ABOUT_TESTS.test(text)).flatMap(testClaim),
    allDone: asserted.flatMap(({ text, line }) => {
      const [words] = ALL_DONE.exec(text) ?? [];
      return words === undefined ? [] : [{ text: words.replace(/^[^\p{L}]+/u, ''), line }];
    }),
  };
}

/** What the last handoff recorded as out of date, which the next session reads in its brief. */
export function correctionsOf({ log: { newest }, outline }: Progress): string {
  const lines = newest?.isOwn ? outline.lines.slice(newest.node.first, newest.end + 1) : [];
  return lines.filter((line) => translationsOf('outdated').some((label) => line.includes(label))).join('\n');
}

/** Skips older entries, finished work and lessons, which describe the past, and Baton's entry, which quotes them. */
function presentLines(progress: Progress): NotesClaim[] {
  const { state, unsorted, doing, next, log, groups, outline } = progress;
  const { newest } = log;
  const latestDone = progress.latestDone.find(({ entry }) => !entry || entry === newest);
  const isRecent = ({ first }: Node): boolean => (progress.ageAt(first).age ?? 0) <= RECENT_SESSIONS;
  const nodes = [
    ...[...state, ...unsorted.filter(({ node }) => isRecent(node)), ...doing]
      .filter(({ entry }) => !entry || (entry === newest && !entry.isOwn))
      .map(({ node }) => node),
    ...(latestDone && isRecent(latestDone.node) ? [latestDone.node] : []),
    ...(newest && !newest.isOwn ? [newest.node, ...descendants(newest.node)] : []),
    ...outline.root.children
      .flatMap((node) => [node, ...node.children])
      .filter((node) => node.type === 'heading' && log.entries.length === 0 && isRecent(node)),
    // "Nothing: all done" appears among the next steps, but is a claim.
    ...groups
      .filter(({ kind, entry }) => kind === 'next' && !entry)
      .flatMap(({ node }) => node.children.filter(({ raw }) => ALL_DONE.test(raw.slice(0, LONGEST_LINE)))),
  ];
  const planned = new Set(next.map(({ node }) => node));
  const own = batonsLines(progress, nodes);
  return [...new Set(nodes)]
    .filter((node) => !own.has(node))
    .filter(
      (node) => node.type !== 'code' && node.box !== ' ' && (!planned.has(node) || ALL_DONE.test(lineOf(node).text)),
    )
    .map(lineOf);
}

/** These lines record what Baton measured at a handoff, so they never become outdated. */
function batonsLines(progress: Progress, nodes: readonly Node[]): Set<Node> {
  return new Set([
    ...progress.state.filter((item) => isWrittenByBaton(progress, item)).map(({ node }) => node),
    ...nodes
      .filter((node) => hasReservedLabel(node) || batonLabelOf(node.raw) === 'earlierState')
      .flatMap((node) => [node, ...descendants(node)]),
  ]);
}

function lineOf({ raw, first }: Node): NotesClaim {
  return { text: raw.slice(0, LONGEST_LINE).replaceAll('**', ''), line: first + 1 };
}

function found(lines: readonly NotesClaim[], patterns: readonly RegExp[]): NotesClaim[] {
  const all = lines.flatMap(({ text, line }) =>
    patterns
      .flatMap((pattern) => [...text.matchAll(pattern)])
      .map((match): [string, NotesClaim] => {
        const words = (match[1] ?? match[2] ?? '').replace(/^\.\//, '');
        return [words, { text: words, line }];
      }),
  );
  return [...new Map(all.reverse()).values()].reverse().slice(0, MOST_CLAIMS);
}

function testClaim({ text, line }: NotesClaim): NotesClaims['tests'] {
  for (const [pattern, failingOf] of TEST_RESULTS) {
    const [words, ...numbers] = pattern.exec(text) ?? [];
    if (words !== undefined) return [{ text: words, line, failing: failingOf(numbers.map(Number)) }];
  }
  return [];
}
