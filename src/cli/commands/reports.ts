// The commands that analyse past sessions: report and prefix.
import path from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { agentNames } from '../../adapters/registry';
import { describeDuration } from '../../base/duration';
import { BatonError, problemLines } from '../../base/errors';
import { commaList, joinWith, msg, plural, type Text } from '../../base/message';
import { localDay, localMinute } from '../../base/text';
import { sessionName, shortCount } from '../../context/session';
import { checkPrefixes, describePrefixReport } from '../../prefix/log';
import type { FeatureCounts } from '../../report/feature-history';
import { readReport, type SessionReport, type ProjectReport } from '../../report/report';
import type { MedianCost, RebuildCost } from '../../report/session-timeline';
import type { TaskContext, TaskLine } from '../../report/task-lines';
import { describeTask } from '../../report/task-text';
import { summarize } from '../../tasks/summary';
import { summaryMarkdown } from '../../tasks/summary-markdown';
import { jsonOption, type Cli } from '../cli';

export function addReport(cli: Cli): void {
  cli.program
    .command('report')
    .description(t('show what each task and session has spent, and how the features have grown'))
    .addOption(
      new Option('--markdown', t('print what was done, decided and verified, for a pull request')).conflicts('json'),
    )
    .option('--since <ref>', t('with --markdown: only what is new since this branch or commit'))
    .addOption(jsonOption())
    .action(async (options) => {
      if (options.markdown) {
        const summary = await summarize(await cli.project(), options.since);
        cli.report(options, {}, summaryMarkdown(summary));
        cli.warn(...problemLines(summary.problems));
        return;
      }
      if (options.since !== undefined) throw new BatonError('usage', msg`--since needs --markdown.`);
      const found = await readReport(await cli.project());
      const { problems, tasks, features } = found;
      cli.report(options, found, [
        ...problemLines(problems),
        ...tasks.flatMap(taskLines),
        ...costLines(found),
        ...featureLines(features),
      ]);
    });
}

function taskLines(task: TaskLine): Text[] {
  return [msg`Task ${task.name}`, msg`  ${describeTask(task)}`, ...task.contexts.map(contextLine), ''];
}

function contextLine(context: TaskContext): Text {
  const { number, started, began, alongside, tokensProcessed, firstEditMs, edited } = context;
  const unmeasured = edited === false ? msg`no edit of code seen` : msg`time to the first edit unknown`;
  const facts = joinWith(
    [
      began === 'relay' && msg`after a relay`,
      began === 'switch' && msg`after a switch of task`,
      alongside && msg`alongside another session`,
      tokensProcessed === null ? msg`tokens processed unknown` : msg`${shortCount(tokensProcessed)} tokens processed`,
      firstEditMs === null ? unmeasured : msg`first edit after ${describeDuration(firstEditMs)}`,
    ],
    (a, b) => msg`${a}; ${b}`,
  );
  return msg`${`  ${number}. ${localMinute(new Date(started))}  ${sessionName(context.session)}`}: ${facts}`;
}

function costLines({ sessions, rebuild }: ProjectReport): Text[] {
  if (sessions.length === 0) return [msg`No session of ${agentNames()} was found for this folder.`];
  const median = (label: Text, cost: MedianCost): Text =>
    cost.sessions === 0
      ? msg`  ${label}: no session has edited code yet`
      : msg`  ${label}: ${describeCost(cost)} (median of ${plural(cost.sessions, 'session')})`;
  return [
    msg`Spent before the first edit of code`,
    median(msg`With a brief`, rebuild.withBrief),
    median(msg`Without a brief`, rebuild.withoutBrief),
    '',
    ...sessions.map(sessionLine),
  ];
}

function sessionLine(session: SessionReport): Text {
  const { rebuild, briefed, compactions, handoffs, started } = session;
  const unmeasured = briefed === null ? msg`its start is not measured` : msg`no edit of code seen`;
  const facts = joinWith(
    [
      rebuild ? describeCost(rebuild) : unmeasured,
      briefed !== null && (briefed ? msg`with a brief` : msg`without a brief`),
      compactions.length > 0 && plural(compactions.length, 'compaction'),
      handoffs.length > 0 && plural(handoffs.length, 'handoff'),
    ],
    (a, b) => msg`${a}; ${b}`,
  );
  const time = started ? `${localMinute(new Date(started))}  ` : '';
  return msg`${time + sessionName(session)}: ${facts}`;
}

function describeCost({ ms, tokens, toolCalls }: RebuildCost | MedianCost): Text {
  return commaList([
    ms !== null && describeDuration(ms),
    tokens !== null && msg`${shortCount(tokens)} tokens`,
    toolCalls !== null && plural(toolCalls, 'tool call'),
  ]);
}

function featureLines(tallies: readonly FeatureCounts[]): Text[] {
  const line = ({ commit, time, total, passing, verified }: FeatureCounts): Text => {
    const counts = commaList([msg`${passing} of ${total} pass`, verified !== null && msg`${verified} verified`]);
    return msg`  ${commit ? localDay(new Date(time)) : msg`Now`}: ${counts}`;
  };
  const ends = tallies.filter((_, index) => index === 0 || index === tallies.length - 1);
  return ends.length > 0 ? ['', msg`Features`, ...ends.map(line)] : [];
}

export function addPrefix(cli: Cli): void {
  cli.program
    .command('prefix')
    .description(t('find where your own harness edits a conversation, and so loses its thinking'))
    .argument('<file>', t('logged Messages API request bodies, one on each line'))
    .addOption(jsonOption())
    .action(async (file, options) => {
      const found = await checkPrefixes(path.resolve(await cli.startFolder(), file));
      cli.report(options, found, [
        ...found.breaks.flatMap(({ request, path: place, cause, instead }) => [
          msg`Request ${request}, ${place}: ${cause}`,
          msg`  Instead: ${instead}`,
        ]),
        describePrefixReport(found),
      ]);
      if (found.breaks.length > 0) cli.exitCode = 1;
    });
}
