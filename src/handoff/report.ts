// Results in words, for the command line and for agents' tools alike.
import { describeProblem, type Problem } from '../base/errors';
import type { Line } from '../base/message';
import { maskTokens } from '../base/secrets';
import { atMost, clip, listSome, plural, splitLines } from '../base/text';
import { sessionName } from '../context/session';
import { describeCheck } from '../evidence/check-summary';
import { describeViolations, type Guard } from '../evidence/guard/guard';
import { describeReceipt, type JudgedFeature } from '../evidence/receipts';
import type { Verification } from '../evidence/verify';
import type { Checkpoint } from '../git/checkpoint';
import { shortId } from '../git/history';
import { REASONS, type Skipped } from '../git/screen';
import { shortSnapshotId } from '../git/snapshot';
import type { CheckRecord } from '../journal/check-records';
import { describeAge, isOld } from '../notes/history/ages';
import type { Current } from '../notes/progress/current';
import type { Outcome } from '../notes/progress/edit';
import type { Item, Progress } from '../notes/progress/read';
import type { recordNote } from '../notes/write';
import type { HandoffResult } from './complete';
import type { HandoffDraft } from './prepare';

const LINES_SHOWN = 40;
const ALWAYS_LEFT_OUT = new Set<string>(Object.values(REASONS));

export function outputTail(output: string): string[] {
  return output.trim() ? [...output.trimEnd().split('\n').slice(-LINES_SHOWN), ''] : [];
}

export function skippedLines(skipped: readonly Skipped[]): string[] {
  return atMost(
    skipped.map(({ path, reason }) => `Left out: ${path} (${reason})`),
    LINES_SHOWN,
  );
}

export function openItemLines({ doing, next, stillOpen, issues }: Current, limit = Infinity): string[] {
  const list = (label: string, items: readonly Item[], marker: (index: number) => string): string[] =>
    items.length === 0
      ? []
      : [
          `${label}:`,
          ...atMost(
            items.map((item, index) => `${marker(index)} ${item.text}${isOld(item) ? ` (${describeAge(item)})` : ''}`),
            limit,
            '  ',
          ),
        ];
  return [
    ...list('In progress', doing, () => '-'),
    ...list('Next steps', next, (index) => `${index + 1}.`),
    ...list('Still open from earlier', stillOpen, () => '-'),
    ...list('Known issues', issues, () => '-'),
  ];
}

export function outcomeLines(outcomes: readonly Outcome[]): string[] {
  const labels = {
    finished: 'Finished',
    'added-as-done': 'Added as done, since no open item matches',
    dropped: 'Dropped',
  };
  return outcomes.map(({ action, text }) => `${labels[action]}: ${text}`);
}

export function problemLines(problems: readonly Problem[]): string[] {
  return problems.map(
    (problem) => `${problem.severity === 'error' ? 'Problem' : 'Warning'}: ${describeProblem(problem)}`,
  );
}

/** So that an agent can prune what no longer applies. */
export function standingLines(progress: Progress): string[] {
  const lines = openItemLines(progress);
  return lines.length === 0
    ? ['No steps are standing. Add the next one with `baton note --next TEXT`.']
    : [...lines, 'These still stand. Finish one with `baton note --done TEXT`, or remove it with `--drop TEXT`.'];
}

export function checkLine(check: CheckRecord): string {
  return `Check${check.command === null ? '' : ` \`${check.command}\``}: ${describeCheck(check, 20)}`;
}

export function verificationLines(
  feature: JudgedFeature,
  verification: Verification,
  given: string | undefined,
  withOutput: boolean,
): Line[] {
  const { receipt, output, unmarked, unlisted, listed, moved } = verification;
  const verdict = receipt.outcome !== 'failed' ? 'Verified' : receipt.regressed ? 'Regressed' : 'Not passing';
  return [
    ...(withOutput && receipt.outcome === 'failed' ? outputTail(output) : []),
    given !== undefined &&
      feature.verify !== null &&
      given !== receipt.command &&
      'The feature’s own "verify" command was run, not the one given. Only the user may change it.',
    `${verdict}: feature ${feature.id}, ${clip(feature.title, 100)}`,
    `  ${receipt.byHand ? '' : `\`${clip(maskTokens(receipt.command ?? ''), 200)}\` `}${describeReceipt(receipt)}`,
    unmarked && `  ${unmarked}`,
    listed > 0 && `  Saved ${plural(listed, 'command')} in the list, under "verify".`,
    unlisted && `  ${unlisted}`,
    moved.length > 0 &&
      `  Changed while it ran: ${listSome(moved, 3)}. So this receipt is not of the present code. If the command itself writes that, have git ignore it.`,
  ];
}

export function noteLines({
  progress,
  changed,
  outcomes,
  warnings,
  elsewhere,
}: Awaited<ReturnType<typeof recordNote>>): Line[] {
  return [
    ...problemLines(warnings),
    changed ? `Updated ${progress.file}.` : `${progress.file} needed no change.`,
    elsewhere,
    ...outcomeLines(outcomes),
    ...standingLines(progress),
  ];
}

export function checkpointLines(checkpoint: Checkpoint, guard: Guard | undefined): Line[] {
  const { id, files } = checkpoint;
  return [
    id === null ? 'There is nothing to commit.' : `Committed ${plural(files.length, 'file')} as ${shortId(id)}.`,
    ...fileLines(checkpoint),
    guard && describeViolations(guard),
  ];
}

/** What was committed, and what was not. */
function fileLines({ files, skipped, replaced }: Omit<Checkpoint, 'id'>): Line[] {
  const isByChoice = ({ reason }: Skipped): boolean =>
    !/^excluded|^ignored/.test(reason) && !ALWAYS_LEFT_OUT.has(reason);
  const snapshot = replaced && shortSnapshotId(replaced.snapshot);
  return [
    ...atMost(files, LINES_SHOWN, '  '),
    replaced &&
      `The staged version of ${listSome(replaced.files, 5)} differed from the file, and is kept: \`baton restore ${snapshot ?? ''} FILE\` brings it back.`,
    ...skippedLines(skipped),
    skipped.some(isByChoice) && 'If one of those belongs to this work, commit it with `--include PATH`.',
  ];
}

export function handoffLines(draft: HandoffDraft, result: HandoffResult): Line[] {
  const { progress, commit, files } = result;
  const session = draft.worker?.session;
  return [
    session && `Session: ${sessionName(session)}`,
    checkLine(draft.check),
    ...problemLines(draft.problems),
    draft.guard && describeViolations(draft.guard),
    ...draft.facts.outdated.map(({ message, remedy }) => `Out of date: ${message} ${remedy}`),
    draft.after === draft.before ? `${draft.file} needed no change.` : `Updated ${draft.file}.`,
    draft.elsewhere,
    ...outcomeLines(draft.outcomes),
    commit !== null &&
      `Committed ${plural(files.length, 'file')} as ${shortId(commit)}: ${splitLines(draft.subject.trim())[0] ?? ''}`,
    draft.skipsCommit !== undefined && `No commit was made. ${draft.skipsCommit}`,
    ...fileLines(result),
    ...standingLines(progress),
  ];
}
