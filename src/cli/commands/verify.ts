import { requirePerson } from '../../agent/agents-shell';
import { parseDuration } from '../../base/duration';
import { BatonError } from '../../base/errors';
import { commandLine } from '../../base/shell';
import { plural } from '../../base/text';
import type { JudgedFeature } from '../../evidence/receipts';
import {
  commandFor,
  confirmFeature,
  featureNamed,
  listFeatures,
  NotRun,
  verifyFeature,
  type Verification,
  type VerifyOptions,
} from '../../evidence/verify';
import type { Project } from '../../git/project';
import { verificationLines } from '../../handoff/report';
import { jsonOption, type Cli } from '../cli';
import { interruptibly } from '../interrupt';

interface Result {
  feature: JudgedFeature;
  verification?: Verification;
  /** Why it was not run. */
  refusal?: BatonError;
}

export function addVerify(cli: Cli): void {
  cli.program
    .command('verify')
    .description('run features’ commands, keep a receipt of each, and set them to passing or back')
    .usage('ID... | --all | ID -- COMMAND...')
    .argument(
      '[ids...]',
      'the features; after --, a command for one that has none, which is saved in its "verify" field',
    )
    .option('--all', 'every feature that has a command')
    .option('--confirm', 'walk through the steps yourself instead')
    .option('--timeout <time>', 'end a command after this long, such as 90s (default: the check’s timeout)')
    .addOption(jsonOption())
    .action(async (operands, options) => {
      const { names, words } = cli.splitOperands(operands);
      const command = words && commandLine(words);
      const timeoutMs = options.timeout === undefined ? undefined : parseDuration(options.timeout);
      if (names.length > 0 === (options.all ?? false)) {
        throw new BatonError('usage', 'Name the features to verify, or give --all.');
      }
      if ((words ?? options.confirm) && (names.length !== 1 || words?.length === 0 || (words && options.confirm))) {
        throw new BatonError('usage', 'Name one feature, and give either a command after -- or --confirm.');
      }
      const project = await cli.project();
      const all = await listFeatures(project);
      const features = options.all
        ? all.filter((feature) => feature.command !== null)
        : [...new Set(names.map((name) => featureNamed(all, name)))];
      if (features.length === 0) {
        throw new BatonError(
          'failed',
          'No feature has a command. Add a "verify" field to each, or run `baton verify ID -- COMMAND`.',
        );
      }
      if (!options.all && !options.confirm) for (const feature of features) commandFor(feature, command);

      const onOutput = cli.liveOutput(options);
      const results: Result[] = [];
      for (const feature of features) {
        const result = options.confirm
          ? { feature, verification: await walkThrough(cli, project, feature) }
          : await attempt(project, feature, { command, timeoutMs, onOutput });
        results.push(result);
        cli.announce(
          options,
          result.verification
            ? verificationLines(feature, result.verification, command, !onOutput && features.length <= 3)
            : [result.refusal?.message],
        );
      }
      const passed = results.filter(({ verification }) => verification && verification.receipt.outcome !== 'failed');
      const notRun = results.filter(({ refusal }) => refusal instanceof NotRun).length;
      const without = options.all ? all.length - features.length : 0;
      cli.report(
        options,
        {
          id: results.length === 1 ? (results[0]?.verification?.id ?? null) : null,
          receipts: results.map(resultJson),
          withoutCommand: without,
        },
        [
          (results.length > 1 || without > 0) &&
            `${passed.length} of ${results.length} verified${notRun > 0 ? `, ${notRun} not run` : ''}.${without > 0 ? ` ${plural(without, 'feature has', 'features have')} no command.` : ''}`,
        ],
      );
      if (passed.length < results.length) cli.exitCode = 1;
    });
}

async function attempt(project: Project, feature: JudgedFeature, options: VerifyOptions): Promise<Result> {
  try {
    commandFor(feature, options.command);
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return { feature, refusal: error };
  }
  try {
    const verification = await interruptibly(
      (signal) => verifyFeature(project, feature, { ...options, signal }),
      `Interrupted. Nothing is recorded for feature ${feature.id}.`,
    );
    return { feature, verification };
  } catch (error) {
    // A mistyped command is an error of the call, not a result.
    if (!(error instanceof NotRun) || options.command !== undefined) throw error;
    return { feature, refusal: error };
  }
}

async function walkThrough(cli: Cli, project: Project, feature: JudgedFeature): Promise<Verification> {
  requirePerson('confirm a feature');
  if (!cli.canAsk()) throw new BatonError('blocked', '--confirm asks about each step, so it needs a terminal.');
  for (const step of feature.steps.length > 0 ? feature.steps : [feature.title]) {
    const holds = await cli.askYesOrNo(`${step}\n  Did that work?`);
    if (holds === undefined) throw new BatonError('failed', 'That was neither yes nor no, so nothing was recorded.');
    if (!holds) return confirmFeature(project, feature, step);
  }
  return confirmFeature(project, feature);
}

function resultJson({ feature, verification, refusal }: Result): object {
  if (!verification) {
    const why =
      refusal instanceof NotRun
        ? { outcome: 'not-run', reason: refusal.reason, output: refusal.output }
        : { outcome: 'refused', reason: refusal?.message };
    return { id: null, feature: feature.id, command: feature.command, ...why };
  }
  const { id, receipt, output } = verification;
  return { id, ...receipt, log: undefined, output };
}
