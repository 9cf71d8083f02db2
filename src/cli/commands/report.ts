import { describeDuration } from '../../base/duration';
import { localDay, localMinute, plural } from '../../base/text';
import { AGENT_NAMES } from '../../context/agents';
import { sessionName, shortCount } from '../../context/session';
import { problemLines } from '../../handoff/report';
import type { Tally } from '../../report/feature-history';
import type { Cost, UsualCost } from '../../report/rebuild';
import { readReport, type Report, type SessionReport } from '../../report/report';
import { jsonOption, type Cli } from '../cli';

export function addReport(cli: Cli): void {
  cli.program
    .command('report')
    .description('show what each session spent before its first edit of code, and how the features have grown')
    .addOption(jsonOption())
    .action(async (options) => {
      const found = await readReport(await cli.project());
      cli.report(options, found, [
        ...problemLines(found.problems),
        ...costLines(found),
        ...featureLines(found.features),
      ]);
    });
}

function costLines({ sessions, rebuild }: Report): string[] {
  if (sessions.length === 0) return [`No ${AGENT_NAMES} session was found for this folder.`];
  const usual = (label: string, cost: UsualCost): string =>
    `  ${label}: ${cost.sessions === 0 ? 'no session has reached one' : `${describeCost(cost)} (median of ${plural(cost.sessions, 'session')})`}`;
  return [
    'Spent before the first edit of code',
    usual('With a brief', rebuild.withBrief),
    usual('Without a brief', rebuild.withoutBrief),
    '',
    ...sessions.map(sessionLine),
  ];
}

function sessionLine(session: SessionReport): string {
  const { rebuild, briefed, compactions, handoffs, started } = session;
  const facts = [
    rebuild ? describeCost(rebuild) : briefed === null ? 'its start is not measured' : 'no edit of code seen',
    briefed !== null && (briefed ? 'with a brief' : 'without a brief'),
    compactions.length > 0 && plural(compactions.length, 'compaction'),
    handoffs.length > 0 && plural(handoffs.length, 'handoff'),
  ];
  return `${started ? `${localMinute(new Date(started))}  ` : ''}${sessionName(session)}: ${facts.filter(Boolean).join('; ')}`;
}

function describeCost({ ms, tokens, toolCalls }: Cost | UsualCost): string {
  return [
    ms !== null && describeDuration(ms),
    tokens !== null && `${shortCount(tokens)} tokens`,
    toolCalls !== null && plural(toolCalls, 'tool call'),
  ]
    .filter(Boolean)
    .join(', ');
}

function featureLines(tallies: readonly Tally[]): string[] {
  const line = ({ commit, time, total, passing, verified }: Tally): string =>
    `  ${commit ? localDay(new Date(time)) : 'Now'}: ${passing} of ${total} pass${verified === null ? '' : `, ${verified} verified`}`;
  const ends = tallies.filter((_, index) => index === 0 || index === tallies.length - 1);
  return ends.length > 0 ? ['', 'Features', ...ends.map(line)] : [];
}
