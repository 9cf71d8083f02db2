import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { requirePerson } from '../../agent/agents-shell';
import { parseDuration } from '../../base/duration';
import { BatonError, messageOf } from '../../base/errors';
import { installStableCli } from '../../base/stable-cli';
import { decodeFile } from '../../base/text-file';
import type { Project } from '../../git/project';
import { readJournal } from '../../journal/journal';
import { ENGINE_IDS, type Limits, type RunState } from '../../journal/run-records';
import { createRun, haltRun, launchRunner, requireResumable, tellRun } from '../../run/control';
import { mergeRun } from '../../run/merge';
import { planRun, requireFitting } from '../../run/plan';
import { advance, requireRun } from '../../run/runner';
import { summarize, summaryLines } from '../../run/summary';
import { latestRun, type RunView } from '../../work/run';
import { jsonOption, type Cli } from '../cli';
import { collect } from '../flags';
import { withSignals } from '../interrupt';
import { printable } from '../output';
import { deliverableJson } from './deliver';

const LONGEST_SPEC = 300_000;
const EXIT_CODES: Partial<Record<RunState, number>> = { stopped: 1, 'waiting-for-user': 3 };

interface Flags {
  foreground?: true;
  json?: true;
  maxSessions?: number;
  maxTime?: number;
  maxCost?: number;
  maxSilence?: number;
}

export function addRun(cli: Cli): void {
  const run = cli.program.command('run').description('have an agent work unattended until the features are verified');

  const start = run
    .command('start')
    .description('start a run, in a worktree and on a branch of its own; for a person only')
    .addOption(new Option('--engine <engine>', 'the agent').choices(ENGINE_IDS).makeOptionMandatory())
    .option('--goal <text>', 'what to build, if there is no feature list')
    .addOption(new Option('--spec <file>', 'the same, from a file').conflicts('goal'))
    .option('--model <model>', 'the agent’s model')
    .option('--allow <pattern>', 'a command that the agent may run, such as "npm test *" (repeatable)', collect)
    .option('--threads', 'with --engine api, upload only new messages; not eligible for zero data retention')
    .option('--review', 'have a fresh session try each feature before it counts')
    .option('--cleanup-every <n>', 'run a clean-up session after every N features', whole)
    .option('-y, --yes', 'do not ask first');
  addFlags(start);
  start.action(async (options) => {
    const flags = options as Flags;
    requirePerson('start a run');
    const goal =
      options.spec === undefined ? options.goal : await readSpec(path.resolve(await cli.startFolder(), options.spec));
    const project = await cli.project();
    if (options.threads && options.engine !== 'api') throw new BatonError('usage', '--threads needs --engine api.');
    const api = { hasKey: Boolean(process.env.ANTHROPIC_API_KEY?.trim()), threads: options.threads ?? false };
    const proposal = await planRun(project, { ...options, goal, api, limits: limitsOf(flags) });
    cli.io[flags.json ? 'stderr' : 'stdout'].write(printable(`${proposal.terms.join('\n')}\n\n`));
    await cli.requireConsent(options, 'Start the run?', 'Nothing was started.');
    await createRun(project, proposal);
    await takeUp(cli, project, flags, {});
  });

  const resume = run
    .command('resume')
    .description('go on with a run that is paused, was killed or has stopped; for a person only');
  addFlags(resume);
  resume.action(async (flags: Flags) => {
    requirePerson('resume a run');
    const project = await cli.project();
    requireFitting((await requireResumable(project)).plan.engine, [], limitsOf(flags));
    await takeUp(cli, project, flags, limitsOf(flags));
  });

  run
    .command('status')
    .description('show the latest run')
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const latest = latestRun(await readJournal(project));
      const reason = 'No run has been started here.';
      if (latest) await reportRun(cli, project, latest, options);
      else cli.report(options, { state: 'idle', reason, branch: null, worktree: null, sessions: 0 }, [reason]);
    });

  for (const [wish, description] of [
    ['pause', 'halt at the next safe point'],
    ['stop', 'end the run now; its branch stays'],
  ] as const) {
    run
      .command(wish)
      .description(description)
      .addOption(jsonOption())
      .action(async (options) => {
        const project = await cli.project();
        const halted = await haltRun(project, wish);
        if (halted.isLive) cli.announce(options, [`It will ${wish} once the agent’s tool has finished.`]);
        await reportRun(cli, project, halted, options);
      });
  }

  run
    .command('tell')
    .description('change the run’s direction, from the next turn on; for a person only')
    .argument('<text>')
    .addOption(jsonOption())
    .action(async (text, options) => {
      requirePerson('direct a run');
      cli.report(options, { id: await tellRun(await cli.project(), text) }, [
        'The agent gets it from its next turn on.',
      ]);
    });

  run
    .command('merge')
    .description('merge the run’s branch into yours, with its receipts; for a person only')
    .addOption(jsonOption())
    .action(async (options) => {
      requirePerson('merge a run');
      const { id, plan } = await mergeRun(await cli.project());
      cli.report(options, { id, branch: plan.branch }, [
        `Merged ${plan.branch}. Its worktree stays, and \`baton run status\` names the files that are only there.`,
      ]);
    });
}

function addFlags(command: {
  addOption(option: Option<string, undefined, undefined, number> | Option<string>): unknown;
}): void {
  const limit = (flag: string, help: string, parse: (text: string) => number): unknown =>
    command.addOption(new Option<string>(flag, help).argParser(parse));
  limit('--max-sessions <n>', 'stop after this many sessions (default: 100)', whole);
  limit('--max-time <time>', 'stop after working this long (default: 8h)', parseDuration);
  limit('--max-cost <usd>', 'stop at this cost, as Claude Code reports it', positive);
  limit('--max-silence <time>', 'end an agent that is silent for this long (default: 20m)', parseDuration);
  command.addOption(new Option<string>('--foreground', 'run in this process and show the log; Ctrl+C pauses'));
  command.addOption(jsonOption());
}

function limitsOf({
  maxSessions: sessions,
  maxTime: timeMs,
  maxCost: costUsd,
  maxSilence: silenceMs,
}: Flags): Partial<Limits> {
  return Object.fromEntries(
    Object.entries({ sessions, timeMs, costUsd, silenceMs }).filter(([, value]) => value !== undefined),
  );
}

async function takeUp(cli: Cli, project: Project, flags: Flags, limits: Partial<Limits>): Promise<void> {
  await installStableCli(__dirname);
  if (!flags.foreground) return reportRun(cli, project, await launchRunner(project, limits), flags);
  const onLine = (line: string): void => void cli.io[flags.json ? 'stderr' : 'stdout'].write(printable(`${line}\n`));
  await withSignals((signal) => advance(project, { limits, signal, onLine }));
  const ended = await requireRun(project);
  await reportRun(cli, project, ended, flags);
  cli.exitCode = EXIT_CODES[ended.state] ?? 0;
}

async function reportRun(cli: Cli, project: Project, run: RunView, options: { json?: true }): Promise<void> {
  const { id, state, reason, plan, sessions, step, percent, costUsd, elapsedMs, features, aside, denials, merged } =
    run;
  const summary = await summarize(project, run);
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
    total: features.total,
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
    throw new BatonError('usage', `The spec could not be read: ${messageOf(error)}`);
  });
  if (bytes.length > LONGEST_SPEC) {
    throw new BatonError('usage', `${file} is over 300 KB. Commit it, and name it in a --goal.`);
  }
  return (await decodeFile(file, bytes)).text;
}

function positive(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new BatonError('usage', `“${text}” is no number above 0.`);
}

function whole(text: string): number {
  if (Number.isSafeInteger(positive(text))) return Number(text);
  throw new BatonError('usage', `“${text}” is no whole number.`);
}
