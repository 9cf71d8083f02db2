// Drafts a handoff's update to the notes from the given note, git and the check. Each line names its source.
import { english, listSome } from '../base/message';
import { maskTokens } from '../base/secrets';
import { oneLine } from '../base/text';
import { describeCheck, newFailures, testsRun } from '../evidence/check-result';
import type { Drift } from '../evidence/drift/drift';
import { shortId, type Commit } from '../git/history';
import type { CheckRecord } from '../journal/evidence-records';
import { escapeLine } from '../notes/outline/inline';
import { editNotes, ProgressEdit, type Note } from '../notes/progress/edit';
import { renderItems, type NewItem } from '../notes/progress/lists';
import { matchSame, OPEN_KINDS } from '../notes/progress/match';
import type { NotesContext, Progress } from '../notes/progress/read';
import { updateState } from '../notes/progress/state';
import { wordingOf, type Language, type Wording, type WordingKey } from '../notes/wording';
import { withClaim, type ClaudeClaim } from './drafted-items';

export interface DraftFacts {
  note: Note;
  around: NotesContext;
  why: string | undefined;
  check: CheckRecord | undefined;
  head: Commit | undefined;
  /** The files changed since the last handoff, committed or not. */
  changed: string[];
  /** Statements in the notes that are no longer true. They stay in place, and the new entry corrects them. */
  outdated: Drift[];
  /** Claude's summary of the transcript, if the user asked for one. */
  claim?: ClaudeClaim;
}

const FILES_NAMED = 12;

/** The notes, or the template `start` if they are missing or blank. */
export function orStart(text: string | undefined, start: string): string {
  return text?.trim() ? text : start;
}

export function draftNotes(file: string, text: string, facts: DraftFacts): string {
  const edit = new ProgressEdit(file, text, new Date(), facts.around);
  const say = wordingOf(edit.progress.language);
  const { check, head, claim } = facts;
  const note = withClaim(file, text, facts);
  const checked =
    check &&
    `${check.command === null ? '' : `${code(maskTokens(check.command))}, `}${resultOf(check, edit.progress.language)}`;
  const body = [
    ...line(say, 'why', facts.why),
    ...line(say, 'check', checked),
    ...line(say, 'changed', english(listSome(facts.changed.map(code), FILES_NAMED))),
    ...facts.outdated.flatMap((drift) => line(say, 'outdated', correction(drift))),
    ...(claim ? [attribution(edit.progress, claim, note.done?.slice(facts.note.done?.length))] : []),
  ];

  // A repeated handoff, for example after a git hook rejected the commit, has nothing to add.
  const isRepeat = isRecorded(edit.progress, body) && editNotes(file, text, note, facts.around).text === text;
  if (!isRepeat) {
    const earlier = updateState(edit, {
      commit: head && `${shortId(head.id)} ${escapeLine(head.subject)}`,
      tests: checked,
    });
    edit.openEntry('handoff', [
      ...body,
      ...(earlier.length > 0 ? [{ raw: say('earlierState') + say('colon').trim(), details: earlier }] : []),
    ]);
    edit.apply(note);
  }
  return edit.text;
}

/** Lists the existing steps that Claude marked as done, since only new items get a "drafted by Claude" label. */
function attribution(progress: Progress, { model, unlogged }: ClaudeClaim, done: readonly string[] = []): NewItem {
  const say = wordingOf(progress.language);
  const ticked = done.filter((step) => matchSame(progress, OPEN_KINDS, step).length > 0);
  const decisions = unlogged.map(({ title, why, rejected = [] }) => ({
    raw: say('decision') + say('colon') + escapeLine(title),
    details: renderItems(
      [...line(say, 'reason', why), ...rejected.flatMap((text) => line(say, 'rejected', text))],
      '- ',
    ),
  }));
  return {
    raw: say('claim') + say('colon') + escapeLine(model),
    details: renderItems([...line(say, 'claimed', ticked.join('; ')), ...decisions], '- '),
  };
}

function resultOf(check: CheckRecord, language: Language): string {
  if (language === 'en') return english(describeCheck(check));
  const say = wordingOf(language);
  const [run, fresh] = [testsRun(check), newFailures(check)];
  const outcome = say(check.outcome === 'passed' && run === 0 ? 'noTests' : check.outcome);
  return [
    run > 0 ? `${outcome} ${check.tests?.passed ?? 0}/${run}` : outcome,
    ...(fresh.length > 0 ? [say('newFailures') + say('colon') + english(listSome(fresh, 5))] : []),
  ].join('。');
}

function isRecorded({ log: { newest }, outline }: Progress, body: readonly NewItem[]): boolean {
  const entry = newest?.isOwn ? outline.lines.slice(newest.node.first, newest.end + 1) : [];
  return (
    entry.length > 0 &&
    body
      .flatMap(({ raw, details }) => [raw, ...details])
      .every((wanted) => entry.some((written) => written.endsWith(wanted)))
  );
}

function line(say: Wording, word: WordingKey, value: string | null | undefined): NewItem[] {
  return value
    ? [{ raw: say(word) + say('colon') + oneLine(value).replace(/(?<!\\)<!--/g, '\\<!--'), details: [] }]
    : [];
}

/** Puts the subject in backticks, which is how `findDrift` recognises a corrected statement. */
function correction({ subject, message }: Drift): string {
  const unquoted = english(message).replace(`“${subject}”`, subject);
  return unquoted.replace(subject, () => code(subject));
}

function code(text: string): string {
  return text.includes('`') ? text : `\`${text}\``;
}
