// The Progress view's rows for pending items, actions and deliverables.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { english } from '../../base/message';
import { escapeInvisible, oneLine } from '../../base/text';
import type { TaskState } from '../../status/task-state';
import { isSafeToRun, type Action } from '../../work/actions/action';
import type { Deliverable } from '../../work/deliverables';
import type { PendingItem } from '../../work/pending-items';
import { needsPollingPermission, type Work } from '../../work/work';
import { ago, COLORS, groupRow, type Row } from './row';

export function taskStateLabel(state: TaskState['state']): string | undefined {
  return {
    idle: undefined,
    working: t('Working'),
    'waiting-for-user': t('Waiting for you'),
    'waiting-for-result': t('Waiting for a result'),
    blocked: t('Blocked'),
    paused: t('Paused'),
    done: t('Done'),
  }[state];
}

/** What the task is waiting for. The items that need the user come first. */
export function waitingRows({ questions, blocks, waits, actions }: Work): Row[] {
  const inState = (wanted: Action['state']): Row[] => actions.filter(({ state }) => state === wanted).map(actionRow);
  return [
    ...questions.map(({ id, text, options, opened }) => ({
      key: id,
      id,
      label: oneLine(localize(text)),
      description: t('asked {0}', ago(opened)),
      tooltip: [localize(text), ...options.map((option) => `• ${localize(option)}`), t('Click to answer.')].join('\n'),
      icon: 'question',
      color: COLORS.warning,
      state: t('Question'),
      command: 'baton.answer',
      context: 'question',
    })),
    ...inState('awaiting-approval'),
    ...inState('unconfirmed'),
    ...blocks.map(({ id, text, opened }) => ({
      key: id,
      id,
      label: t('Blocked: {0}', oneLine(localize(text))),
      description: ago(opened),
      icon: 'circle-slash',
      color: COLORS.bad,
      context: 'pendingItem',
    })),
    ...waits.map(waitRow),
    ...inState('running'),
  ];
}

/** Deliverables, closed items and finished actions. */
export function resultRows({ deliverables, actions, closed }: Work): Row[] {
  const answered = closed.filter((item) => item.closed?.answer ?? item.closed?.by === 'command');
  const settled = actions.filter(({ state }) => state === 'done' || state === 'not-done');
  return [
    ...groupRow(t('Deliverables'), deliverables, deliverableRow, true),
    ...groupRow(t('Answers and results'), answered, closedRow),
    ...groupRow(t('Actions'), settled, actionRow),
  ];
}

function waitRow(wait: Work['waits'][number]): Row {
  const { id, text, until, opened } = wait;
  const common = {
    key: id,
    id,
    tooltip: [localize(text), ...(until === null ? [] : [`$ ${escapeInvisible(until)}`])].join('\n'),
    context: 'pendingItem',
  };
  return needsPollingPermission(wait)
    ? {
        ...common,
        label: t('Allow polling: {0}', oneLine(localize(text))),
        icon: 'watch',
        color: COLORS.warning,
        command: 'baton.allowPolling',
      }
    : {
        ...common,
        label: t('Waiting: {0}', oneLine(localize(text))),
        description: wait.polled ? t('polling, started {0}', ago(opened)) : ago(opened),
        icon: 'watch',
      };
}

function actionRow(action: Action): Row {
  const { key, state, command, reason, time, approval } = action;
  const styles: Record<Action['state'], Pick<Row, 'label' | 'icon' | 'color' | 'command' | 'context'>> = {
    'awaiting-approval': {
      label: t('Approve: {0}', key),
      icon: 'lock',
      color: COLORS.warning,
      command: 'baton.approveAction',
    },
    unconfirmed: {
      label: t('Unconfirmed: {0}', key),
      icon: 'warning',
      color: COLORS.warning,
      command: 'baton.settleAction',
    },
    running: { label: t('Running: {0}', key), icon: 'sync~spin' },
    done: { label: t('Done: {0}', key), icon: 'pass', color: COLORS.good },
    'not-done': isSafeToRun(action)
      ? {
          label: approval ? t('Approved: {0}', key) : t('Safe to run: {0}', key),
          icon: 'play',
          context: approval ? 'action.approved' : 'action',
        }
      : { label: t('Not approved: {0}', key), icon: 'circle-slash' },
  };
  return {
    key,
    id: key,
    description: command?.text,
    tooltip: [`${key}, ${ago(time)}`, command && `$ ${command.text}`, reason && localize(reason)]
      .filter(Boolean)
      .join('\n'),
    command: 'baton.showAction',
    context: 'action',
    ...styles[state],
  };
}

function deliverableRow({ id, title, path, draft, file, time }: Deliverable): Row {
  const style = {
    unchanged: { label: draft ? t('Draft: {0}', title) : title, icon: draft ? 'edit' : 'package', file: path },
    changed: { label: t('Changed: {0}', title), icon: 'diff-modified', color: COLORS.warning, file: path },
    gone: { label: t('Gone: {0}', title), icon: 'diff-removed', color: COLORS.bad },
  }[file];
  const remark = { unchanged: '', changed: t('The file has changed since.'), gone: t('The file is gone.') }[file];
  const kind = draft ? t('A draft, delivered {0}.', ago(time)) : t('Final, delivered {0}.', ago(time));
  return {
    ...style,
    key: id,
    id,
    description: path,
    tooltip: `${title}\n${path}\n${kind} ${remark}`,
    state: kind,
    context: 'deliverable',
  };
}

function closedRow({ id, kind, text, options, closed }: PendingItem): Row {
  // An answer is stored in English, so show the translation of the option that it names.
  const answer = options.find((option) => english(option) === closed?.answer) ?? closed?.answer;
  const isAnswer = kind === 'question';
  return {
    key: id,
    id,
    label: oneLine(localize(text)),
    description: oneLine(localize(answer ?? t('over'))),
    icon: isAnswer ? 'comment' : 'check',
    context: isAnswer ? 'question.answered' : undefined,
  };
}
