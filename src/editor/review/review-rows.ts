// The rows beside a handoff's diff: the commit, the open steps, Claude's decisions, the files and the quotes.
import { t } from '@vscode/l10n';
import { describeProblem, type BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { describeCheck, newFailures } from '../../evidence/check-result';
import type { SkippedFile } from '../../git/screen';
import type { HandoffDraft } from '../../handoff/prepare';
import { plainText } from '../../notes/outline/inline';
import type { Item } from '../../notes/progress/read';
import { checkLabel, checkReason, checkStyle } from '../sidebar/evidence-rows';
import { COLORS, groupRow, type Row } from '../sidebar/row';
import { quotesOf } from './draft-edits';

export type StepAction = 'keep' | 'finish' | 'drop';

export interface Choices {
  /** Undefined until the user edits it. */
  subject: string | undefined;
  include: Set<string>;
  /** Keyed by the step's raw text. A step without an entry is kept. */
  stepActions: Map<string, StepAction>;
  /** The titles of the decisions to record. */
  decisions: Set<string>;
}

/** A commit that failed after the notes were written. */
export interface FailedCommit {
  error: BatonError;
  /** The text that was written to the notes. */
  text: string;
  /** The titles of the decisions that are already in the log. */
  decisions: ReadonlySet<string>;
}

export interface ReviewState {
  draft: HandoffDraft;
  subject: string;
  steps: readonly Item[];
  choices: Choices;
  failedCommit: FailedCommit | undefined;
  /** Someone else has written to the notes since the draft was made. */
  hasOtherNotes: boolean;
}

export function reviewRows(state: ReviewState): Row[] {
  const { draft, steps, choices, failedCommit, hasOtherNotes } = state;
  const { check } = draft;
  const otherNotes: Row = {
    label: t('{0} has changed', draft.file),
    description: t('both your draft and that change are kept'),
    icon: 'git-merge',
    file: draft.file,
    line: 1,
  };
  const stepRows = steps.map((step) => stepRow(step, choices.stepActions.get(step.raw) ?? 'keep'));
  return [
    ...commitRows(state),
    {
      ...checkStyle(check),
      label: checkLabel(check),
      description: checkReason(check) ?? newFailures(check).slice(0, 5).join(', '),
      tooltip: localize(describeCheck(check, 20)),
      command: check.log ? 'baton.showCheckOutput' : undefined,
    },
    ...(hasOtherNotes ? [otherNotes] : []),
    ...draft.problems.map((problem) => ({
      label: localize(describeProblem(problem)),
      icon: 'warning',
      color: COLORS.warning,
      file: problem.file,
      line: problem.line ?? 1,
    })),
    ...group(t('Open steps'), t('keep, finish or drop'), stepRows),
    ...decisionRows(draft, choices.decisions, failedCommit?.decisions),
    ...(draft.skipsCommit === undefined ? fileRows(state) : []),
    ...quoteRows(draft),
  ];
}

function group(label: string, description: string, rows: Row[]): Row[] {
  return rows.length > 0 ? [{ label, description, expanded: true, children: () => rows }] : [];
}

/** The subject is shown even with an obstacle, because the user may clear it while the review is open. */
function commitRows({ draft: { skipsCommit, obstacle }, subject, failedCommit }: ReviewState): Row[] {
  if (skipsCommit !== undefined) {
    return [{ label: t('No commit'), description: localize(skipsCommit), icon: 'info' }];
  }
  const rows: (Row | undefined)[] = [
    failedCommit && {
      label: t('The commit failed'),
      description: t('click to see why'),
      tooltip: localize(failedCommit.error.text),
      icon: 'error',
      color: COLORS.bad,
      command: 'baton.review.showFailure',
    },
    obstacle === undefined
      ? undefined
      : { label: t('Cannot commit'), description: localize(obstacle), icon: 'warning', color: COLORS.warning },
    {
      key: 'subject',
      label: subject,
      tooltip: t('The commit’s subject. Click to change it.'),
      icon: 'git-commit',
      command: 'baton.review.editSubject',
      context: 'review.subject',
    },
  ];
  return rows.filter((row) => row !== undefined);
}

function stepRow({ text, raw }: Item, action: StepAction): Row {
  const style = {
    keep: { icon: 'circle-large-outline', state: t('kept') },
    finish: { icon: 'pass', color: COLORS.good, state: t('finished') },
    drop: { icon: 'trash', color: 'disabledForeground', state: t('dropped') },
  }[action];
  return {
    ...style,
    label: text,
    description: action === 'keep' ? undefined : style.state,
    text: raw,
    context: `review.${action}`,
  };
}

function fileRows({ draft, choices: { include, decisions } }: ReviewState): Row[] {
  const kinds = { added: t('new'), modified: t('modified'), deleted: t('deleted'), conflicted: t('conflicted') };
  // Recording a decision commits the decision log, including any other changes in it.
  const log = decisions.size > 0 && draft.decisions?.file !== draft.file ? draft.decisions?.file : undefined;
  const written = [
    { label: draft.file, description: t('the notes'), icon: 'check' },
    ...(log === undefined ? [] : [{ label: log, description: t('the decisions'), icon: 'check' }]),
  ].filter(({ label }) => !draft.skipped.some(({ path }) => path === label));
  const others = draft.changes
    .filter(({ path }) => path !== log)
    .toSorted((a, b) => Number(a.leftOut !== undefined) - Number(b.leftOut !== undefined));
  const selected = others.filter(({ path }) => include.has(path));
  return [
    ...group(t('Files to commit'), t('{0} of {1}', written.length + selected.length, written.length + others.length), [
      ...written,
      ...others.map(({ path, kind, leftOut }) => ({
        label: path,
        description: leftOut === undefined ? kinds[kind] : localize(leftOut),
        checked: include.has(path),
        id: path,
      })),
    ]),
    ...groupRow(t('Never committed'), draft.skipped, skippedRow, true),
  ];
}

function skippedRow({ path, reason }: SkippedFile): Row {
  return { label: path, description: localize(reason), icon: 'circle-slash', color: 'disabledForeground' };
}

function quoteRows({ author: worker }: HandoffDraft): Row[] {
  const kinds = {
    request: { icon: 'account', state: t('The last request') },
    lastWords: { icon: 'hubot', state: t('The agent’s last words') },
    openTask: { icon: 'tasklist', state: t('An open task') },
  };
  const rows = (worker ? quotesOf(worker.activity) : []).map(({ kind, text }) => ({
    ...kinds[kind],
    label: text,
    tooltip: [kinds[kind].state, text, t('Only the brief quotes this, unless you add it to the draft.')].join('\n\n'),
    text,
    context: 'review.quote',
  }));
  return group(t('From the transcript'), t('private until added'), rows);
}

function decisionRows(
  { decisions }: HandoffDraft,
  selected: ReadonlySet<string>,
  recorded?: ReadonlySet<string>,
): Row[] {
  if (!decisions?.items.length) return [];
  const rows = decisions.items.map(({ title, why, rejected = [] }): Row => {
    const details = [t('Reason: {0}', why), ...rejected.map((text) => t('Rejected: {0}', text))].map(plainText);
    return {
      label: plainText(title),
      tooltip: [plainText(title), ...details].join('\n\n'),
      ...(recorded?.has(title) ? { icon: 'check', description: t('recorded') } : { checked: selected.has(title) }),
      id: title,
      context: 'review.decision',
      expanded: true,
      children: () => details.map((label) => ({ label })),
    };
  });
  return group(t('Decisions to record'), t('drafted by Claude'), rows);
}
