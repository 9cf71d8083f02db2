// The rows beside a handoff's diff: the commit, the old steps, Claude's decisions, the files.
import { t } from '@vscode/l10n';
import { describeProblem } from '../../base/errors';
import { describeCheck, newFailures } from '../../evidence/check-summary';
import type { HandoffDraft } from '../../handoff/prepare';
import { plainText } from '../../notes/outline/inline';
import type { Item } from '../../notes/progress/read';
import { fromCore } from '../language/core-words';
import { checkLabel, checkLooks } from '../sidebar/check-row';
import { COLORS, type Row } from '../sidebar/row';

export type Fate = 'keep' | 'finish' | 'drop';

export interface Choices {
  subject: string;
  include: Set<string>;
  /** By the step as written. A step that is not here is kept. */
  fates: Map<string, Fate>;
  /** The titles of those to record. */
  decisions: Set<string>;
}

export function reviewRows(
  draft: HandoffDraft,
  steps: readonly Item[],
  { subject, include, fates, decisions }: Choices,
): Row[] {
  const { check, obstacle, changes, skipped } = draft;
  const stepRow = ({ text, raw }: Item): Row => {
    const fate = fates.get(raw) ?? 'keep';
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
  };
  const kinds = { added: t('new'), modified: t('modified'), deleted: t('deleted'), conflicted: t('conflicted') };
  // Recording a decision commits its log, whatever else has changed in it.
  const log = decisions.size > 0 && draft.decisions?.file !== draft.file ? draft.decisions?.file : undefined;
  const written = [
    { label: draft.file, description: t('the notes'), icon: 'check' },
    ...(log === undefined ? [] : [{ label: log, description: t('the decisions'), icon: 'check' }]),
  ];
  const others = changes.filter(({ path }) => path !== log);
  const fileRows = (): Row[] => [
    ...written,
    ...others.map(({ path, kind, leftOut }) => ({
      label: path,
      description: leftOut ? fromCore(leftOut) : kinds[kind],
      checked: include.has(path),
      id: path,
    })),
    ...skipped.map(({ path, reason }) => ({
      label: path,
      description: t('left out: {0}', fromCore(reason)),
      icon: 'circle-slash',
      color: 'disabledForeground',
    })),
  ];
  return [
    obstacle === undefined
      ? {
          key: 'subject',
          label: subject,
          tooltip: t('The commit’s subject. Click to change it.'),
          icon: 'git-commit',
          command: 'baton.review.editSubject',
          context: 'review.subject',
        }
      : { label: t('No commit will be made'), description: fromCore(obstacle), icon: 'warning', color: COLORS.warning },
    {
      ...checkLooks(check),
      label: checkLabel(check),
      description: check.reason ? fromCore(check.reason) : newFailures(check).slice(0, 5).join(', '),
      tooltip: fromCore(describeCheck(check, 20)),
      command: check.log ? 'baton.showCheckOutput' : undefined,
    },
    ...draft.problems.map((problem) => ({
      label: fromCore(describeProblem(problem)),
      icon: 'warning',
      color: COLORS.warning,
      file: problem.file,
      line: problem.line ?? 1,
    })),
    ...(steps.length > 0
      ? [
          {
            label: t('Open steps'),
            description: t('keep, finish or drop'),
            expanded: true,
            children: () => steps.map(stepRow),
          },
        ]
      : []),
    ...decisionRows(draft, decisions),
    ...(obstacle === undefined
      ? [
          {
            key: 'files',
            label: t('Files to commit'),
            description: t(
              '{0} of {1}',
              written.length + others.filter(({ path }) => include.has(path)).length,
              written.length + others.length,
            ),
            expanded: true,
            children: fileRows,
          },
        ]
      : []),
  ];
}

function decisionRows({ decisions }: HandoffDraft, ticked: ReadonlySet<string>): Row[] {
  if (!decisions?.items.length) return [];
  const rows = decisions.items.map(({ title, why, rejected = [] }): Row => {
    const details = [t('Reason: {0}', why), ...rejected.map((text) => t('Rejected: {0}', text))].map(plainText);
    return {
      label: plainText(title),
      tooltip: [plainText(title), ...details].join('\n\n'),
      checked: ticked.has(title),
      id: title,
      context: 'review.decision',
      expanded: true,
      children: () => details.map((label) => ({ label })),
    };
  });
  return [
    { label: t('Decisions to record'), description: t('drafted by Claude'), expanded: true, children: () => rows },
  ];
}
