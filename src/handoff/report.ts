// Describes results, for both the command line and the agents' tools.
import { problemLines } from '../base/errors';
import { atMost, english, listSome, msg, plural, sentences, type Line, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { clip, splitLines } from '../base/text';
import { sessionName } from '../context/session';
import { describeCheck } from '../evidence/check-result';
import { describeViolations, type Guard } from '../evidence/guard/guard';
import { describeReceipt, type JudgedFeature } from '../evidence/receipts';
import type { Verification } from '../evidence/verify';
import type { Checkpoint } from '../git/checkpoint';
import { shortId } from '../git/history';
import { SKIP_REASONS, type SkippedFile } from '../git/screen';
import { shortSnapshotId } from '../git/snapshot';
import type { CheckRecord } from '../journal/evidence-records';
import type { RecordedDecision } from '../notes/decisions/record';
import { describeAge, isOld } from '../notes/history/ages';
import type { Current } from '../notes/progress/current';
import type { Outcome } from '../notes/progress/edit';
import type { Item, Progress } from '../notes/progress/read';
import type { recordNote } from '../notes/write';
import type { HandoffResult } from './complete';
import type { HandoffDraft } from './prepare';

const LINES_SHOWN = 40;
const ALWAYS_LEFT_OUT = new Set(Object.values(SKIP_REASONS).map(english));

export function outputTail(output: string): string[] {
  return output.trim() ? [...output.trimEnd().split('\n').slice(-LINES_SHOWN), ''] : [];
}

export function skippedLines(skipped: readonly SkippedFile[]): Text[] {
  return atMost(
    skipped.map(({ path, reason }) => msg`Left out: ${path} (${reason})`),
    LINES_SHOWN,
  );
}

export function openItemLines({ doing, next, stillOpen, issues }: Current, limit = Infinity): Text[] {
  const list = (heading: Text, items: readonly Item[], isNumbered = false): Text[] => {
    const lines = items.map((item, index) => {
      const line = `${isNumbered ? `${index + 1}.` : '-'} ${item.text}`;
      return isOld(item) ? msg`${line} (${describeAge(item)})` : line;
    });
    return items.length === 0 ? [] : [heading, ...atMost(lines, limit, '  ')];
  };
  return [
    ...list(msg`In progress:`, doing),
    ...list(msg`Next steps:`, next, true),
    ...list(msg`Still open from earlier:`, stillOpen),
    ...list(msg`Known issues:`, issues),
  ];
}

function outcomeLine({ action, text }: Outcome): Text {
  return {
    finished: msg`Finished: ${text}`,
    'added-as-done': msg`Added as done, since no open item matches: ${text}`,
    dropped: msg`Dropped: ${text}`,
  }[action];
}

/** Lists the open items, so that an agent can remove those that no longer apply. */
function remainingLines(progress: Progress): Text[] {
  const lines = openItemLines(progress);
  const hint =
    lines.length === 0
      ? msg`No steps are open. Add the next one with \`baton note --next TEXT\`.`
      : msg`These are open. Finish one with \`baton note --done TEXT\`, or remove it with \`--drop TEXT\`.`;
  return [...lines, hint];
}

export function checkLine(check: CheckRecord): Text {
  const result = describeCheck(check, 20);
  return check.command === null ? msg`Check: ${result}` : msg`Check \`${check.command}\`: ${result}`;
}

export function verificationLines(
  feature: JudgedFeature,
  verification: Verification,
  given: string | undefined,
  withOutput: boolean,
): Line[] {
  const { receipt, output, unmarked, unlisted, listed, moved } = verification;
  const verdict = receipt.outcome !== 'failed' ? msg`Verified` : receipt.regressed ? msg`Regressed` : msg`Not passing`;
  const command = receipt.byHand ? '' : `\`${clip(maskTokens(receipt.command ?? ''), 200)}\` `;
  const details = [
    msg`${command}${describeReceipt(receipt)}`,
    unmarked,
    listed > 0 && msg`Saved ${plural(listed, 'command')} in the list, under "verify".`,
    unlisted,
    moved.length > 0 &&
      msg`Changed while it ran: ${listSome(moved, 3)}. So this receipt is for older code. If the command itself writes those files, have git ignore them.`,
  ];
  return [
    ...(withOutput && receipt.outcome === 'failed' ? outputTail(output) : []),
    given !== undefined &&
      feature.verify !== null &&
      given !== receipt.command &&
      msg`The feature’s own "verify" command was run, not the one given. Only the user may change it.`,
    msg`${verdict}: feature ${feature.id}, ${clip(feature.title, 100)}`,
    ...details.map((line) => line && msg`  ${line}`),
  ];
}

export function noteLines(result: Awaited<ReturnType<typeof recordNote>>): Line[] {
  const { progress, changed, outcomes, warnings, elsewhere } = result;
  return [
    ...problemLines(warnings),
    changed ? msg`Updated ${progress.file}.` : msg`${progress.file} needed no change.`,
    elsewhere,
    ...outcomes.map(outcomeLine),
    ...remainingLines(progress),
  ];
}

export function decisionLines({ file, line, warnings, superseded }: RecordedDecision): Line[] {
  return [
    ...problemLines(warnings),
    msg`Recorded in ${file}:${line}.`,
    superseded && msg`Superseded: ${superseded.title}`,
  ];
}

export function checkpointLines(checkpoint: Checkpoint, guard: Guard | undefined): Line[] {
  const { id, files } = checkpoint;
  return [
    id === null ? msg`There is nothing to commit.` : msg`Committed ${plural(files.length, 'file')} as ${shortId(id)}.`,
    ...fileLines(checkpoint),
    guard && describeViolations(guard),
  ];
}

function fileLines({ files, skipped, replaced }: Omit<Checkpoint, 'id'>): Line[] {
  const canInclude = (reason: string): boolean => !/^excluded|^ignored/.test(reason) && !ALWAYS_LEFT_OUT.has(reason);
  return [
    ...atMost(files, LINES_SHOWN, '  '),
    replaced &&
      msg`The staged version of ${listSome(replaced.files, 5)} differed from the file, and was saved. Run \`baton restore ${shortSnapshotId(replaced.snapshot)} FILE\` to get it back.`,
    ...skippedLines(skipped),
    skipped.some(({ reason }) => canInclude(english(reason))) &&
      msg`If one of those belongs to this work, commit it with \`--include PATH\`.`,
  ];
}

export function handoffLines(draft: HandoffDraft, result: HandoffResult): Line[] {
  const { progress, commit, files } = result;
  const session = draft.author?.session;
  return [
    session && msg`Session: ${sessionName(session)}`,
    checkLine(draft.check),
    ...problemLines(draft.problems),
    draft.guard && describeViolations(draft.guard),
    ...draft.facts.outdated.map(({ message, remedy }) => msg`Out of date: ${sentences(message, remedy)}`),
    draft.after === draft.before ? msg`${draft.file} needed no change.` : msg`Updated ${draft.file}.`,
    draft.elsewhere,
    ...draft.outcomes.map(outcomeLine),
    commit !== null &&
      msg`Committed ${plural(files.length, 'file')} as ${shortId(commit)}: ${splitLines(draft.subject.trim())[0] ?? ''}`,
    draft.skipsCommit !== undefined && msg`No commit was made. ${draft.skipsCommit}`,
    ...fileLines(result),
    ...remainingLines(progress),
  ];
}
