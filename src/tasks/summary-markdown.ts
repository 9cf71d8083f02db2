// Writes a summary as Markdown. What the notes claim stands apart from what Baton checked.
import { atMost, editArguments, msg, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { checkJson, describeCheck } from '../evidence/check-result';
import { describePasses, describeReceipt, type JudgedFeature } from '../evidence/receipts';
import { issueNumbers, safeText } from '../handoff/commit-message';
import { plainDecision } from '../notes/decisions/read';
import { escapeLine } from '../notes/outline/inline';
import type { Summary } from './summary';

/** A pull request's description is limited to 65,536 characters on GitHub. */
const MAX_ITEMS = 40;
const MAX_BYTES = 400;

export function summaryMarkdown(summary: Summary): Text[] {
  const { goals, done, open, issues, decisions, features, allFeatures, check } = summary;
  const unresolved = new Set([...open, ...issues].flatMap(issueNumbers));
  // "Fix #43" in an open step would close that issue when the pull request is merged.
  const plain = (text: string): string =>
    escapeMarkdown(safeText(clip(oneLine(text), MAX_BYTES), (issue) => unresolved.has(issue)));
  const section = (heading: Text, lines: readonly Text[]): Text[] =>
    lines.length > 0 ? [msg`## ${heading}`, '', ...atMost(lines, MAX_ITEMS).map((line) => msg`- ${line}`), ''] : [];
  const featureLine = ({ id, title, receipt, standing }: JudgedFeature): Text => {
    const name = plain(`${id}: ${title}`);
    if (!receipt || standing === 'claimed') return msg`Only claimed, feature ${name}`;
    const verdict = { failed: msg`Not passing`, regressed: msg`Regressed`, older: msg`Verified on older code` };
    const lead = standing in verdict ? verdict[standing as keyof typeof verdict] : msg`Verified`;
    const command = receipt.byHand || receipt.command === null ? '' : `${codeSpan(receipt.command)} `;
    return msg`${lead}, feature ${name} (${command}${editArguments(describeReceipt(receipt), escapeMarkdown)})`;
  };
  const result = check && editArguments(describeCheck(check), escapeMarkdown);
  const command = codeSpan(check?.command ?? '');
  const checked = [
    ...features.map(featureLine),
    ...(allFeatures.length > 0 ? [msg`All features: ${describePasses(allFeatures)}.`] : []),
    ...(result && check.command !== null
      ? [check.current === false ? msg`Check ${command}, on older code: ${result}` : msg`Check ${command}: ${result}`]
      : []),
  ];
  const lines = [
    ...goals.flatMap((goal) => [plain(goal), '']),
    ...section(msg`Done, according to the notes`, done.map(plain)),
    ...section(
      msg`Decisions`,
      decisions.map(({ title, reason }) => `**${plain(title)}**${reason === null ? '' : `: ${plain(reason)}`}`),
    ),
    ...section(
      msg`Verified by Baton`,
      checked.length > 0 ? checked : [msg`Nothing: no check or feature has been run.`],
    ),
    ...section(msg`Still open`, open.map(plain)),
    ...section(msg`Known issues`, issues.map(plain)),
  ];
  return lines.slice(0, -1);
}

/** An underscore inside a word has no meaning. The word joiner keeps "@name" from notifying anyone. */
function escapeMarkdown(text: string): string {
  return escapeLine(text.replace(/[\\`*[\]<~|]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')).replace(
    /(?<!\w)@(?=\w)/g,
    '@&#x2060;',
  );
}

function codeSpan(command: string): string {
  const text = clip(oneLine(maskTokens(command)), MAX_BYTES);
  const fence = '`'.repeat(1 + Math.max(0, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)));
  return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
}

export function summaryJson({ goals, done, open, issues, decisions, features, check }: Summary): object {
  return {
    goals,
    done,
    decisions: decisions.map(plainDecision),
    features: features.map(({ id, title, standing, command }) => ({ id, title, standing, command })),
    check: check ? { ...checkJson(check), current: check.current } : null,
    open,
    issues,
  };
}
