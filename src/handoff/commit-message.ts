// The text of Baton's commits.
import { english, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { oneLine, splitLines } from '../base/text';
import type { Commit } from '../git/history';
import { OPEN_KINDS } from '../notes/progress/match';
import type { Progress } from '../notes/progress/read';

const ISSUE = String.raw`(?:(?:[\w.-]+(?:/[\w.-]+)*)?#|\bGH-|https?://\S+?/issues/)\d+`;
/** The keywords that make GitHub, GitLab and Gitea close issues. */
const CLOSING = new RegExp(
  String.raw`\b((?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):?)\s*((?:issues? +)?${ISSUE}(?:(?: *,? +and +| *, *| +)${ISSUE})*)`,
  'gi',
);

export interface MessageText {
  subject: string;
  /** The agent's or the user's description of the work. */
  why?: string;
  done?: readonly string[];
  /** The work is unfinished, so the commit may close only the issues that `done` names. */
  hasStepsLeft?: boolean;
  /** Paragraphs that Baton adds. */
  remarks?: readonly (Text | undefined)[];
}

export function composeMessage(
  { subject, why = '', done = [], remarks = [], hasStepsLeft = false }: MessageText,
  progress: Progress | undefined,
  trailers: readonly string[],
): string {
  const open = new Set(OPEN_KINDS.flatMap((kind) => progress?.[kind] ?? []).flatMap(({ raw }) => issueNumbers(raw)));
  const finished = new Set(done.flatMap(issueNumbers));
  const said = (text: string): string =>
    safeText(text, (issue) => open.has(issue) || (hasStepsLeft && !finished.has(issue)));
  const [title = '', ...body] = splitLines(said(subject));
  const paragraphs = [
    title,
    body.join('\n').replace(/^\n+/, ''),
    said(why),
    done
      .filter((item) => done.length > 1 || !subject.includes(item))
      .map((item) => `- ${said(oneLine(item))}`)
      .join('\n'),
    ...remarks.map((text = '') => safeText(oneLine(english(text)), () => true)),
    trailers.join('\n'),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

/** Writes “Fix (#43)” so that an open issue stays open. Quotes lines that look like trailers or end the message. */
export function safeText(text: string, isOpen: (issue: string) => boolean): string {
  return splitLines(maskTokens(text).trim())
    .map((line) => (/^ */.exec(line)?.[0] ?? '') + oneLine(line))
    .join('\n')
    .replace(/^(?= *Baton-|---|# -+ >8)/gim, '> ')
    .replace(CLOSING, (found, verb: string, issues: string) =>
      issueNumbers(issues).some(isOpen) ? `${verb} (${issues})` : found,
    );
}

export function issueNumbers(text: string): string[] {
  return Array.from(text.matchAll(/(?:#|\bGH-|\/issues\/|\bissue )(\d+)/gi), ([, number = '']) => number);
}

/** Follows Conventional Commits if the project does, since a git hook probably enforces them. */
export function inCommitStyle(subject: string, commits: readonly Commit[] = []): string {
  const recent = commits.filter(({ parents }) => parents.length < 2).slice(0, 10);
  const conventional = recent.filter((commit) => /^[a-z]+(?:\(.+\))?!?: /.test(commit.subject));
  if (conventional.length * 2 <= recent.length) return subject;
  return `chore: ${subject.charAt(0).toLowerCase()}${subject.slice(1).replace(':', '')}`;
}
