// The rows beside a handoff's diff: the commit, the old steps, Claude's decisions, the files, the session's words.
import { t } from '@vscode/l10n';
import { describeProblem, type BatonError } from '../../base/errors';
import { describeCheck, newFailures } from '../../evidence/check-summary';
import type { HandoffDraft } from '../../handoff/prepare';
import { plainText } from '../../notes/outline/inline';
import type { Item } from '../../notes/progress/read';
import { fromCore } from '../language/core-words';
import { checkLabel, checkLooks } from '../sidebar/check-row';
import { COLORS, groupRow, type Row } from '../sidebar/row';
import { quotesOf } from './quotes';

export type Fate = 'keep' | 'finish' | 'drop';

export interface Choices {
  /** Undefined until the user words it. */
  subject: string | undefined;
  include: Set<string>;
  /** By the step as written. A step that is not here is kept. */
  fates: Map<string, Fate>;
  /** The titles of those to record. */
  decisions: Set<string>;
}

/** A commit that failed after the notes were written. */
export interface Rejection {
  error: BatonError;
  /** The draft as it was written. */
  text: string;
  /** The titles of those that are in the log by now. */
  decisions: ReadonlySet<string>;
}

export interface ReviewState {
  draft: HandoffDraft;
  subject: string;
  steps: readonly Item[];
  choices: Choices;
  rejection: Rejection | undefined;
  /** Someone else has written to the notes since the draft was made. */
  hasOtherNotes: boolean;
}

export function reviewRows(state: ReviewState): Row[] {
  const { draft, steps, choices, rejection, hasOtherNotes } = state;
  const { check } = draft;
  const otherNotes: Row = {
    label: t('{0} has changed', draft.file),
    description: t('both your draft and that change are kept'),
    icon: 'git-merge',
    file: draft.file,
    line: 1,
  };
  return [
    ...commitRows(state),
    {
      ...checkLooks(check),
      label: checkLabel(check),
      description: check.reason ? fromCore(check.reason) : newFailures(check).slice(0, 5).join(', '),
      tooltip: fromCore(describeCheck(check, 20)),
      command: check.log ? 'baton.showCheckOutput' : undefined,
    },
    ...(hasOtherNotes ? [otherNotes] : []),
    ...draft.problems.map((problem) => ({
      label: fromCore(describeProblem(problem)),
      icon: 'warning',
      color: COLORS.warning,
      file: problem.file,
      line: problem.line ?? 1,
    })),
    ...group(
      t('Open steps'),
      t('keep, finish or drop'),
      steps.map((step) => stepRow(step, choices.fates.get(step.raw) ?? 'keep')),
    ),
    ...decisionRows(draft, choices.decisions, rejection?.decisions),
    ...(draft.skipsCommit === undefined ? fileRows(state) : []),
    ...quoteRows(draft),
  ];
}

function group(label: string, description: string, rows: Row[]): Row[] {
  return rows.length > 0 ? [{ label, description, expanded: true, children: () => rows }] : [];
}

/** An obstacle may be cleared while the review is open, so the subject stays. */
function commitRows({ draft: { skipsCommit, obstacle }, subject, rejection }: ReviewState): Row[] {
  if (skipsCommit !== undefined) {
    return [{ label: t('No commit'), description: fromCore(skipsCommit), icon: 'info' }];
  }
  // The core words an obstacle for a commit that has been tried.
  const reason = obstacle && fromCore(obstacle).replace(', so Baton made no commit', '');
  const rows: (Row | undefined)[] = [
    rejection && {
      label: t('The commit failed'),
      description: t('click to see why'),
      tooltip: fromCore(rejection.error.message),
      icon: 'error',
      color: COLORS.bad,
      command: 'baton.review.showFailure',
    },
    reason === undefined
      ? undefined
      : { label: t('Cannot commit'), description: reason, icon: 'warning', color: COLORS.warning },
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

function stepRow({ text, raw }: Item, fate: Fate): Row {
  const looks = {
    keep: { icon: 'circle-large-outline', state: t('kept') },
    finish: { icon: 'pass', color: COLORS.good, state: t('finished') },
    drop: { icon: 'trash', color: 'disabledForeground', state: t('dropped') },
  }[fate];
  return {
    ...looks,
    label: text,
    description: fate === 'keep' ? undefined : looks.state,
    text: raw,
    context: `review.${fate}`,
  };
}

function fileRows({ draft, choices: { include, decisions } }: ReviewState): Row[] {
  const kinds = { added: t('new'), modified: t('modified'), deleted: t('deleted'), conflicted: t('conflicted') };
  // Recording a decision commits its log, whatever else has changed in it.
  const log = decisions.size > 0 && draft.decisions?.file !== draft.file ? draft.decisions?.file : undefined;
  const written = [
    { label: draft.file, description: t('the notes'), icon: 'check' },
    ...(log === undefined ? [] : [{ label: log, description: t('the decisions'), icon: 'check' }]),
  ].filter(({ label }) => !draft.skipped.some(({ path }) => path === label));
  const others = draft.changes
    .filter(({ path }) => path !== log)
    .toSorted((a, b) => Number(a.leftOut !== undefined) - Number(b.leftOut !== undefined));
  const ticked = others.filter(({ path }) => include.has(path));
  return [
    ...group(t('Files to commit'), t('{0} of {1}', written.length + ticked.length, written.length + others.length), [
      ...written,
      ...others.map(({ path, kind, leftOut }) => ({
        label: path,
        description: leftOut === undefined ? kinds[kind] : fromCore(leftOut),
        checked: include.has(path),
        id: path,
      })),
    ]),
    ...groupRow(
      t('Never committed'),
      draft.skipped,
      ({ path, reason }) => ({
        label: path,
        description: fromCore(reason),
        icon: 'circle-slash',
        color: 'disabledForeground',
      }),
      true,
    ),
  ];
}

function quoteRows({ worker }: HandoffDraft): Row[] {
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

function decisionRows({ decisions }: HandoffDraft, ticked: ReadonlySet<string>, recorded?: ReadonlySet<string>): Row[] {
  if (!decisions?.items.length) return [];
  const rows = decisions.items.map(({ title, why, rejected = [] }): Row => {
    const details = [t('Reason: {0}', why), ...rejected.map((text) => t('Rejected: {0}', text))].map(plainText);
    return {
      label: plainText(title),
      tooltip: [plainText(title), ...details].join('\n\n'),
      ...(recorded?.has(title) ? { icon: 'check', description: t('recorded') } : { checked: ticked.has(title) }),
      id: title,
      context: 'review.decision',
      expanded: true,
      children: () => details.map((label) => ({ label })),
    };
  });
  return group(t('Decisions to record'), t('drafted by Claude'), rows);
}
