// The report's section on tasks: for each a chart, and under it the figures of its contexts.
import { t } from '@vscode/l10n';
import { describeDuration } from '../../base/duration';
import { localize } from '../../base/localize';
import { localMinute } from '../../base/text';
import { sessionName, shortCount } from '../../context/session';
import { DEFAULT_TASK } from '../../notes/task/files';
import type { ProjectReport } from '../../report/report';
import type { ContextPoint } from '../../report/session-timeline';
import type { TaskContext, TaskLine } from '../../report/task-lines';
import { describeTask } from '../../report/task-text';
import { bar, chart, sample } from './chart';
import { html, table, type Html } from './html';
import { LONGEST_PAUSE_MINUTES, SYMBOLS, taskChart } from './task-chart';

/** The older rows are folded, so that a long task does not push the others off the page. */
const OPEN_ROWS = 10;

export function taskSection(report: ProjectReport): Html | undefined {
  const { tasks, handoffAt } = report;
  if (tasks.length === 0) return undefined;
  const hasOverlap = tasks.some(({ contexts }) => contexts.some(({ alongside }) => alongside));
  return html`<h2>${t('Tasks across sessions')}</h2>
    <p>
      ${t('Tokens processed is the sum of the tokens in each model request, cached or not.')}
      ${t('Pauses are cut to {0} minutes.', LONGEST_PAUSE_MINUTES)}
    </p>
    <ul class="legend">
      <li>${sample('main')} ${t('Context used')}</li>
      ${hasOverlap && html`<li>${sample('alongside')} ${t('Another session at the same time')}</li>`}
      <li>${sample('threshold')} ${t('Threshold, {0}%', handoffAt)}</li>
      <li><span class="relay">${SYMBOLS.relay}</span> ${t('Relay')}</li>
      <li>${SYMBOLS.handoff} ${t('Handoff')}</li>
      <li>${SYMBOLS.compaction} ${t('Compaction')}</li>
    </ul>
    ${tasks.map((task) => taskPart(task, report))}`;
}

function taskPart(task: TaskLine, { sessions, handoffAt }: ProjectReport): Html {
  const name = task.name === DEFAULT_TASK ? t('Default task') : task.name;
  const { chart: drawing, undrawn } = taskChart(task, sessions, handoffAt);
  const most = Math.max(1, ...task.contexts.map(({ tokensProcessed }) => tokensProcessed ?? 0));
  const rows = task.contexts.map((context) => rowOf(context, most));
  const headings = [t('Context'), t('Started'), t('Peak'), t('To first edit'), t('Tokens processed')];
  const older = rows.slice(0, -OPEN_ROWS);
  const olderLabel = t('Earlier contexts: {0}', older.length);
  return html`<section class="task" aria-label="${name}">
    <figure>
      <figcaption>
        <h3>${name}</h3>
        ${localize(describeTask(task))}
      </figcaption>
      ${drawing && chart(drawing)}
    </figure>
    ${!drawing && html`<p>${t('There is no chart, because no reply has a token count.')}</p>`}
    ${undrawn > 0 && html`<p>${t('Replies that are not drawn, because their window is unknown: {0}.', undrawn)}</p>`}
    ${
      older.length > 0 &&
      html`<details>
        <summary>${olderLabel}</summary>
        ${table(olderLabel, headings, older)}
      </details>`
    }
    ${table(name, headings, rows.slice(-OPEN_ROWS))}
  </section>`;
}

/** `most` is the highest number of tokens that a context of the task processed. */
function rowOf(context: TaskContext, most: number): (Html | string)[] {
  const { number, session, began, alongside, started, peak, edited, firstEditMs, tokensProcessed: tokens } = context;
  const notes = [
    began === 'relay' && t('after a relay'),
    began === 'switch' && t('after a switch of task'),
    alongside && t('alongside another session'),
  ].map((note) => note && html` <span class="note">${note}</span>`);
  const unmeasured = edited === false ? t('none seen') : t('unknown');
  return [
    html`<span class="number">${number}</span> <span class="name">${sessionName(session)}</span>${notes}`,
    localMinute(new Date(started)),
    peak ? describePeak(peak) : t('unknown'),
    firstEditMs === null ? unmeasured : localize(describeDuration(firstEditMs)),
    tokens === null ? t('unknown') : html`${bar(tokens / most, true)}${shortCount(tokens)}`,
  ];
}

function describePeak({ tokens, percent, window, windowSource }: ContextPoint): string {
  if (percent === null || window === null) return t('{0} tokens', shortCount(tokens));
  return windowSource === 'assumed'
    ? t('{0}% of an assumed {1}', percent, shortCount(window))
    : t('{0}% of {1}', percent, shortCount(window));
}
