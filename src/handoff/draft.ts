// Drafts a handoff's update to the notes from what it was told, and from what git and the check show. It invents
// nothing, and labels each line with its source.
import { maskTokens } from '../base/secrets';
import { listSome, oneLine } from '../base/text';
import { describeCheck, newFailures, testsRun } from '../evidence/check-summary';
import type { Drift } from '../evidence/drift/drift';
import { shortId, type Commit } from '../git/history';
import type { CheckRecord } from '../journal/check-records';
import { inert } from '../notes/outline/inline';
import { editNotes, ProgressEdit, type Note } from '../notes/progress/edit';
import { renderItems, type NewItem } from '../notes/progress/lists';
import { matchSame, OPEN_KINDS } from '../notes/progress/match';
import type { Progress, Surroundings } from '../notes/progress/read';
import { updateState } from '../notes/progress/state';
import { wordingOf, type Language, type Word, type Wording } from '../notes/wording';
import { withClaim, type Claim } from './claude/claim';

export interface Facts {
  note: Note;
  around: Surroundings;
  why: string | undefined;
  check: CheckRecord | undefined;
  head: Commit | undefined;
  /** Since the last handoff, committed or not. */
  changed: string[];
  /** What the notes say that no longer holds. It stays where it is, and the entry corrects it. */
  outdated: Drift[];
  /** What Claude made of the transcript, if the user asked. */
  claim?: Claim;
}

const FILES_NAMED = 12;

/** Notes that are absent or blank begin as `start`. */
export function orStart(text: string | undefined, start: string): string {
  return text?.trim() ? text : start;
}

export function draftNotes(file: string, text: string, facts: Facts): string {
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
    ...line(say, 'changed', files(facts.changed)),
    ...facts.outdated.flatMap(({ subject, message }) =>
      line(
        say,
        'outdated',
        message.replace(`“${subject}”`, subject).replace(subject, () => code(subject)),
      ),
    ),
    ...(claim ? [attribution(edit.progress, claim, note.done?.slice(facts.note.done?.length))] : []),
  ];

  // A handoff that is run again, as after a hook has rejected its commit, has nothing to add.
  const isRepeat = isRecorded(edit.progress, body) && editNotes(file, text, note, facts.around).text === text;
  if (!isRepeat) {
    const earlier = updateState(edit, { commit: head && `${shortId(head.id)} ${inert(head.subject)}`, tests: checked });
    edit.openEntry('handoff', [
      ...body,
      ...(earlier.length > 0 ? [{ raw: say('earlierState') + say('colon').trim(), details: earlier }] : []),
    ]);
    edit.apply(note);
  }
  return edit.text;
}

/** New items carry a label of their own. A step that was there already has none, so the entry names those that Claude finished. */
function attribution(progress: Progress, { model, unlogged }: Claim, done: readonly string[] = []): NewItem {
  const say = wordingOf(progress.language);
  const ticked = done.filter((step) => matchSame(progress, OPEN_KINDS, step).length > 0);
  const decisions = unlogged.map(({ title, why, rejected = [] }) => ({
    raw: say('decision') + say('colon') + inert(title),
    details: renderItems(
      [...line(say, 'reason', why), ...rejected.flatMap((text) => line(say, 'rejected', text))],
      '- ',
    ),
  }));
  return {
    raw: say('claim') + say('colon') + inert(model),
    details: renderItems([...line(say, 'claimed', ticked.join('; ')), ...decisions], '- '),
  };
}

function resultOf(check: CheckRecord, language: Language): string {
  if (language === 'en') return describeCheck(check);
  const say = wordingOf(language);
  const [run, fresh] = [testsRun(check), newFailures(check)];
  const outcome = say(check.outcome === 'passed' && run === 0 ? 'noTests' : check.outcome);
  return [
    run > 0 ? `${outcome} ${check.tests?.passed ?? 0}/${run}` : outcome,
    ...(fresh.length > 0 ? [say('newFailures') + say('colon') + listSome(fresh, 5)] : []),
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

function line(say: Wording, word: Word, value: string | null | undefined): NewItem[] {
  return value
    ? [{ raw: say(word) + say('colon') + oneLine(value).replace(/(?<!\\)<!--/g, '\\<!--'), details: [] }]
    : [];
}

function files(names: readonly string[]): string {
  return listSome(names.map(code), FILES_NAMED);
}

function code(text: string): string {
  return text.includes('`') ? text : `\`${text}\``;
}
