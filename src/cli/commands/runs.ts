// The commands for unattended runs.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { requirePerson } from '../../agent/agents-shell';
import { parseDuration } from '../../base/duration';
import { BatonError, unreadableFileError } from '../../base/errors';
import { msg, type Text } from '../../base/message';
import { installStableCli } from '../../base/stable-cli';
import { decodeFile } from '../../base/text-file';
import type { Project } from '../../git/project';
import { readJournal } from '../../journal/journal';
import type { Limits, RunState } from '../../journal/run-records';
import { createRun, haltRun, launchRunner, mergeRun, requireResumable, tellRun } from '../../run/control';
import { summarizeRun, summaryLines } from '../../run/describe';
import { ENGINES } from '../../run/engines/engines';
import { planRun, requireValidOptions } from '../../run/plan';
import { driveRun, requireRun } from '../../run/runner';
import { latestRun, type RunView } from '../../work/latest-run';
import { jsonOption, type Cli } from '../cli';
import { collect, parseCount, parsePositive, type OptionTarget } from '../flags';
import { withSignals } from '../interrupt';
import { deliverableJson } from './pending-items';

const MAX_SPEC_BYTES = 300_000;
const EXIT_CODES: Partial<Record<RunState, number>> = { stopped: 1, 'waiting-for-user': 3 };

interface RunFlags {
  foreground?: true;
  json?: true;
  maxSessions?: number;
  maxTime?: number;
  maxCost?: number;
  maxSilence?: number;
}

export function addRun(cli: Cli): void {
  const run = cli.program
    .command('run')
    .description(t('have an agent work unattended until the features are verified'));

  const start = run
    .command('start')
    .description(t('start a run, in its own worktree and branch; for a person only'))
    .addOption(
      new Option('--engine <engine>', t('the agent')).choices(ENGINES.map(({ id }) => id)).makeOptionMandatory(),
    )
    .option('--goal <text>', t('what to build, if there is no feature list'))
    .addOption(new Option('--spec <file>', t('read the goal from this file')).conflicts('goal'))
    .option('--model <model>', t('the agent’s model'))
    .option('--allow <pattern>', t('a command that the agent may run, such as "npm test *" (repeatable)'), collect)
    .option('--threads', t('with --engine api, upload only new messages; not eligible for zero data retention'))
    .option('--review', t('have a fresh session try each feature before it counts'))
    .option('--cleanup-every <n>', t('run a clean-up session after every N features'), parseCount)
    .option('-y, --yes', t('do not ask first'));
  addRunFlags(start);
  start.action(async (options) => {
    const flags = options as RunFlags;
    requirePerson(msg`Only a person can start a run.`);
    const goal =
      options.spec === undefined ? options.goal : await readSpec(path.resolve(await cli.startFolder(), options.spec));
    const project = await cli.project();
    if (options.threads && options.engine !== 'api') throw new BatonError('usage', msg`--threads needs --engine api.`);
    const api = { hasKey: Boolean(process.env.ANTHROPIC_API_KEY?.trim()), threads: options.threads ?? false };
    const proposal = await planRun(project, { ...options, goal, api, limits: limitsOf(flags) });
    printProgress(cli, flags, [...proposal.terms, '']);
    await cli.requireConsent(options, msg`Start the run?`, msg`Nothing was started.`);
    await createRun(project, proposal);
    await startRunner(cli, project, flags, {});
  });

  const resume = run
    .command('resume')
    .description(t('resume a run that was paused, stopped or killed; for a person only'));
  addRunFlags(resume);
  resume.action(async (flags: RunFlags) => {
    requirePerson(msg`Only a person can resume a run.`);
    const project = await cli.project();
    requireValidOptions((await requireResumable(project)).plan.engine, [], limitsOf(flags));
    await startRunner(cli, project, flags, limitsOf(flags));
  });

  run
    .command('status')
    .description(t('show the latest run'))
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const latest = latestRun(await readJournal(project));
      const reason = msg`No run has been started here.`;
      if (latest) await reportRun(cli, project, latest, options);
      else cli.report(options, { state: 'idle', reason, branch: null, worktree: null, sessions: 0 }, [reason]);
    });

  for (const [request, description, pending] of [
    ['pause', t('pause at the next safe point'), msg`It will pause once the agent’s tool has finished.`],
    ['stop', t('end the run now; its branch stays'), msg`It will stop once the agent’s tool has finished.`],
  ] as const) {
    run
      .command(request)
      .description(description)
      .addOption(jsonOption())
      .action(async (options) => {
        const project = await cli.project();
        const halted = await haltRun(project, request);
        if (halted.isLive) cli.announce(options, [pending]);
        await reportRun(cli, project, halted, options);
      });
  }

  run
    .command('tell')
    .description(t('change the run’s direction, from the next turn on; for a person only'))
    .argument('<text>', t('the direction'))
    .addOption(jsonOption())
    .action(async (text, options) => {
      requirePerson(msg`Only a person can direct a run.`);
      const id = await tellRun(await cli.project(), text);
      cli.report(options, { id }, [msg`The agent gets it from its next turn on.`]);
    });

  run
    .command('merge')
    .description(t('merge the run’s branch into yours, with its receipts; for a person only'))
    .addOption(jsonOption())
    .action(async (options) => {
      requirePerson(msg`Only a person can merge a run.`);
      const { id, plan } = await mergeRun(await cli.project());
      cli.report(options, { id, branch: plan.branch }, [
        msg`Merged ${plan.branch}. Its worktree stays, and \`baton run status\` lists the files that exist only there.`,
      ]);
    });
}

function addRunFlags(command: OptionTarget): void {
  const limit = (flag: string, help: string, parse: (text: string) => number): unknown =>
    command.addOption(new Option(flag, help).argParser(parse));
  limit('--max-sessions <n>', t('stop after this many sessions (default: 100)'), parseCount);
  limit('--max-time <time>', t('stop after working this long (default: 8h)'), parseDuration);
  limit('--max-cost <usd>', t('stop at this cost, as the agent reports it'), parsePositive);
  limit('--max-silence <time>', t('end an agent that is silent for this long (default: 20m)'), parseDuration);
  command.addOption(new Option('--foreground', t('run in this process and show the log; Ctrl+C pauses')));
  command.addOption(jsonOption());
}

function limitsOf({ maxSessions, maxTime, maxCost, maxSilence }: RunFlags): Partial<Limits> {
  const limits = { sessions: maxSessions, timeMs: maxTime, costUsd: maxCost, silenceMs: maxSilence };
  return Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined));
}

/** With --json, standard output contains only the result. */
function printProgress(cli: Cli, { json }: RunFlags, lines: Text[]): void {
  if (json) cli.warn(...lines);
  else cli.announce({}, lines);
}

async function startRunner(cli: Cli, project: Project, flags: RunFlags, limits: Partial<Limits>): Promise<void> {
  await installStableCli(__dirname);
  if (!flags.foreground) return reportRun(cli, project, await launchRunner(project, limits), flags);
  await withSignals((signal) =>
    driveRun(project, { limits, signal, onLine: (line) => printProgress(cli, flags, [line]) }),
  );
  const ended = await requireRun(project);
  await reportRun(cli, project, ended, flags);
  cli.exitCode = EXIT_CODES[ended.state] ?? 0;
}

async function reportRun(cli: Cli, project: Project, run: RunView, options: { json?: true }): Promise<void> {
  const { id, state, reason, plan, sessions, step, percent, costUsd, elapsedMs, aside, denials, merged } = run;
  const summary = await summarizeRun(project, run);
  const data = {
    id,
    state,
    reason,
    branch: plan.branch,
    worktree: plan.worktree,
    sessions,
    engine: plan.engine,
    pid: run.isLive ? parseInt(run.runner ?? '') : null,
    role: step?.role ?? null,
    feature: step?.feature?.id ?? null,
    percent,
    costUsd,
    elapsedMs,
    limits: plan.limits,
    total: run.features.total,
    verified: summary.verified.map((feature) => feature.id),
    setAside: aside.map((feature) => ({ feature: feature.id, reason: feature.reason, waitsFor: feature.matter })),
    denials,
    deliverables: summary.deliverables.map(deliverableJson),
    leftOut: summary.leftOut,
    merged,
    log: summary.log,
    api: summary.traffic,
  };
  cli.report(options, data, summaryLines(run, summary));
}

async function readSpec(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw unreadableFileError(file, error);
  });
  if (bytes.length > MAX_SPEC_BYTES) {
    throw new BatonError('usage', msg`${file} is over 300 KB. Commit it, and refer to it in --goal.`);
  }
  return (await decodeFile(file, bytes)).text;
}
