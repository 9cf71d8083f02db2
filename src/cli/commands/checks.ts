// The commands that run the project's tests: check and verify.
import { t } from '@vscode/l10n';
import { requirePerson } from '../../agent/agents-shell';
import { parseDuration } from '../../base/duration';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { msg, sentences } from '../../base/message';
import { commandLine } from '../../base/shell';
import { acceptFailures, runCheck } from '../../evidence/check';
import { canAccept, checkJson, isHealthy, newFailures } from '../../evidence/check-result';
import type { JudgedFeature } from '../../evidence/receipts';
import {
  commandFor,
  confirmFeature,
  featureNamed,
  listFeatures,
  NotRunError,
  verifyFeature,
  type Verification,
  type VerifyOptions,
} from '../../evidence/verify';
import type { Project } from '../../git/project';
import { checkLine, outputTail, verificationLines } from '../../handoff/report';
import { readLog } from '../../journal/logs';
import { jsonOption, type Cli } from '../cli';
import { interruptibly } from '../interrupt';

export function addCheck(cli: Cli): void {
  cli.program
    .command('check')
    .summary(t('run the project’s check and record the result'))
    .description(t('run the project’s check and record the result; exit 1 on a new failure'))
    .option('--accept-failures', t('accept the current failures as old, and report only others as new'))
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const onOutput = cli.liveOutput(options);
      const ran = await interruptibly((signal) => runCheck(project, { signal, onOutput }));
      const check = options.acceptFailures && ran.outcome === 'failed' ? await acceptFailures(project, ran) : ran;
      const tail = onOutput || isHealthy(check) ? [] : outputTail(localize(await readLog(project, check.log)));
      cli.report(options, checkJson(check), [
        ...tail,
        checkLine(check),
        canAccept(check) &&
          (check.accepted.length === 0
            ? msg`If these failed before your work, run \`baton check --accept-failures\` to accept them as old.`
            : newFailures(check).length === 0 &&
              msg`If those tests were removed on purpose, run \`baton check --accept-failures\` to accept that.`),
      ]);
      if (!isHealthy(check)) cli.exitCode = 1;
    });
}

interface VerifyResult {
  feature: JudgedFeature;
  verification?: Verification;
  /** Why the feature's command was not run. */
  refusal?: BatonError;
}

export function addVerify(cli: Cli): void {
  cli.program
    .command('verify')
    .description(t('run features’ commands, keep their receipts, and mark them as passing or failing'))
    .usage('ID... | --all | ID -- COMMAND...')
    .argument('[ids...]', t('the features; after --, a command to save for a feature that has none'))
    .option('--all', t('every feature that has a command'))
    .option('--confirm', t('walk through the steps yourself instead'))
    .option('--timeout <time>', t('end a command after this long, such as 90s (default: the check’s timeout)'))
    .addOption(jsonOption())
    .action(async (operands, options) => {
      const { names, words } = cli.splitOperands(operands);
      const command = words && commandLine(words);
      const timeoutMs = options.timeout === undefined ? undefined : parseDuration(options.timeout);
      if (names.length > 0 === (options.all ?? false)) {
        throw new BatonError('usage', msg`Name the features to verify, or give --all.`);
      }
      if ((words ?? options.confirm) && (names.length !== 1 || words?.length === 0 || (words && options.confirm))) {
        throw new BatonError('usage', msg`Name one feature, and give either a command after -- or --confirm.`);
      }
      const project = await cli.project();
      const all = await listFeatures(project);
      const features = options.all
        ? all.filter((feature) => feature.command !== null)
        : [...new Set(names.map((name) => featureNamed(all, name)))];
      if (features.length === 0) {
        const message = msg`No feature has a command. Add a "verify" field to each, or run \`baton verify ID -- COMMAND\`.`;
        throw new BatonError('failed', message);
      }
      if (!options.all && !options.confirm) for (const feature of features) commandFor(feature, command);

      const onOutput = cli.liveOutput(options);
      const results: VerifyResult[] = [];
      for (const feature of features) {
        const result = options.confirm
          ? { feature, verification: await walkThrough(cli, project, feature) }
          : await tryVerify(project, feature, { command, timeoutMs, onOutput });
        results.push(result);
        cli.announce(
          options,
          result.verification
            ? verificationLines(feature, result.verification, command, !onOutput && features.length <= 3)
            : [result.refusal?.text],
        );
      }
      const passed = results.filter(({ verification }) => verification && verification.receipt.outcome !== 'failed');
      const notRun = results.filter(({ refusal }) => refusal instanceof NotRunError).length;
      const without = options.all ? all.length - features.length : 0;
      const id = results.length === 1 ? (results[0]?.verification?.id ?? null) : null;
      const summary = sentences(
        notRun > 0
          ? msg`${passed.length} of ${results.length} verified, ${notRun} not run.`
          : msg`${passed.length} of ${results.length} verified.`,
        without > 0 && msg`Features without a command: ${without}.`,
      );
      cli.report(options, { id, receipts: results.map(resultJson), withoutCommand: without }, [
        (results.length > 1 || without > 0) && summary,
      ]);
      if (passed.length < results.length) cli.exitCode = 1;
    });
}

async function tryVerify(project: Project, feature: JudgedFeature, options: VerifyOptions): Promise<VerifyResult> {
  try {
    commandFor(feature, options.command);
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return { feature, refusal: error };
  }
  try {
    const verification = await interruptibly(
      (signal) => verifyFeature(project, feature, { ...options, signal }),
      msg`Interrupted. Nothing is recorded for feature ${feature.id}.`,
    );
    return { feature, verification };
  } catch (error) {
    // A command from the command line that cannot run is probably mistyped, so it is an error and not a result.
    if (!(error instanceof NotRunError) || options.command !== undefined) throw error;
    return { feature, refusal: error };
  }
}

async function walkThrough(cli: Cli, project: Project, feature: JudgedFeature): Promise<Verification> {
  requirePerson(msg`Only a person can confirm a feature.`);
  if (!cli.canAsk()) throw new BatonError('blocked', msg`--confirm asks about each step, so it needs a terminal.`);
  for (const step of feature.steps.length > 0 ? feature.steps : [feature.title]) {
    const works = await cli.askYesOrNo(msg`${step}\n  Did that work?`);
    if (works === undefined) throw new BatonError('failed', msg`That was neither yes nor no, so nothing was recorded.`);
    if (!works) return confirmFeature(project, feature, step);
  }
  return confirmFeature(project, feature);
}

function resultJson({ feature, verification, refusal }: VerifyResult): object {
  if (!verification) {
    const why =
      refusal instanceof NotRunError
        ? { outcome: 'not-run', reason: refusal.reason, output: refusal.output }
        : { outcome: 'refused', reason: refusal?.message };
    return { id: null, feature: feature.id, command: feature.command, ...why };
  }
  const { id, receipt, output } = verification;
  return { id, ...receipt, log: undefined, output };
}
