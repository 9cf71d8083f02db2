// Runs a feature's command, or takes a person's word for it, and records the receipt.
import { BatonError, describeProblem } from '../base/errors';
import type { Watching } from '../base/shell';
import { clip, oneLine } from '../base/text';
import { currentBranch } from '../git/history';
import { requireValidConfig, type Project } from '../git/project';
import { appendEvent, openJournalForWriting, readJournal } from '../journal/journal';
import { keptOutput } from '../journal/logs';
import type { ReceiptRecord } from '../journal/receipt-records';
import { readStateFiles } from '../notes/state-files';
import { cannotFail } from './cannot-fail';
import { prepareOwnReport, reportFiles, reportsOfCommand } from './check-report';
import { codeFingerprint, testedCode } from './code';
import { pinCommand } from './guard/pin';
import { updateList, type ListUpdate } from './list-update';
import { portableCommand } from './portable-command';
import { judgeFeatures, type JudgedFeature } from './receipts';
import { runTests, type TestRun } from './run-tests';
import { writeTestLog } from './test-log';
import { inTurn } from './verify-turn';

const SEPARATE_WORDS = "Give the program and its arguments as separate words, or use `sh -c '…'`.";

export interface VerifyOptions extends Watching {
  /** For a feature that has no `verify` field. It goes into that field where it can. */
  command?: string;
  timeoutMs?: number;
}

export interface Verification extends ListUpdate {
  id: string;
  receipt: ReceiptRecord;
  output: string;
  /** Files that changed while the command ran, so that its receipt is of older code already. */
  moved: string[];
}

/** The command could not be run, which says nothing about the feature. */
export class NotRun extends BatonError {
  constructor(
    feature: JudgedFeature,
    readonly reason: string,
    output: string,
  ) {
    super('failed', `Feature ${feature.id} was not run, and nothing was changed: ${reason}.`, output);
  }
}

/** The features, judged on the code as it is now. It throws where there is no list to read. */
export async function listFeatures(project: Project): Promise<JudgedFeature[]> {
  requireValidConfig(project);
  const state = await readStateFiles(project);
  const { features, sources, problems } = state;
  if (features) {
    const journal = await readJournal(project);
    const [code, branch] = journal.latest('receipt')
      ? await Promise.all([codeFingerprint(project, state), branchOf(project)])
      : [null, null];
    return judgeFeatures(features.items, journal, code, { worktree: project.worktree, branch });
  }
  const damage = problems.find(({ file }) => file === sources.features.file);
  throw new BatonError(
    'usage',
    damage ? describeProblem(damage) : 'This project has no feature list. Run `baton init` to create one.',
  );
}

/** By its id; where ids repeat, `@3` is the third entry. */
export function featureNamed(features: readonly JudgedFeature[], name: string): JudgedFeature {
  const matching = features.filter(({ id }) => id === name);
  const found = matching.length === 1 ? matching[0] : features.find((_, index) => `@${index + 1}` === name);
  if (found) return found;
  const choices = matching.map((twin) => `\n  @${features.indexOf(twin) + 1}  ${clip(twin.title, 100)}`).join('');
  throw new BatonError(
    'usage',
    choices
      ? `Several features have the id ${name}. Name one by its position:${choices}`
      : `There is no feature “${oneLine(name)}”. \`baton status --json\` lists their ids.`,
  );
}

/** The command that verifies it. It throws if there is none that could show anything. */
export function commandFor(feature: JudgedFeature, given?: string): string {
  const command = feature.verify ?? given ?? feature.command;
  if (command === null) {
    throw new BatonError(
      'usage',
      `Feature ${feature.id} has no command yet. Give it a "verify" field, or run \`baton verify ${feature.id} -- COMMAND\`.`,
    );
  }
  if (cannotFail(command)) {
    throw new BatonError(
      'usage',
      `\`${clip(oneLine(command), 200)}\` cannot fail: it exits 0 whatever the code does, so it cannot verify feature ${feature.id}. Use a command that fails when the feature is broken.`,
    );
  }
  return command;
}

/** Undefined if it was cancelled, which says nothing about the feature. It throws `NotRun` if something is not installed. */
export async function verifyFeature(
  project: Project,
  feature: JudgedFeature,
  { command: given, timeoutMs = project.config.checkTimeoutMinutes * 60_000, ...watching }: VerifyOptions = {},
): Promise<Verification | undefined> {
  const command = commandFor(feature, given && portableCommand(given, project.root));
  await openJournalForWriting(project);
  return inTurn(project, watching, async (env) => {
    const [before, branch] = await Promise.all([
      readStateFiles(project).then((state) => codeFingerprint(project, state)),
      branchOf(project),
    ]);
    await prepareOwnReport(project, command);
    const reports = reportsOfCommand(project, command);
    const run = await runTests(command, {
      ...watching,
      env,
      cwd: project.root,
      timeoutMs,
      reports,
      mayNotReport: true,
    });
    if (run.ending === 'cancelled') return undefined;
    if (run.outcome === 'not-run') {
      const error = new NotRun(feature, run.reason ?? '', keptOutput(run.output).trim());
      const isOneWord = command !== feature.command && /^'[^']* [^']*'$|^"[^"]* [^"]*"$/.test(command);
      throw isOneWord ? new BatonError('failed', `${error.message} ${SEPARATE_WORDS}`, error.output) : error;
    }
    const written = [...(await reportFiles(project)), ...(run.reports?.files ?? [])];
    const { fingerprint, moved } = await testedCode(project, before, command, written);
    if (feature.verify !== null) await pinCommand(project, feature, command);
    const reason = objection(run);
    const receipt = {
      outcome: run.outcome === 'passed' && reason === null ? 'passed' : 'failed',
      command,
      byHand: false,
      reason,
      exitCode: run.exitCode,
      durationMs: run.durationMs,
      tests: run.tests,
      fingerprint,
      branch,
      log: await writeTestLog(project, run),
    } as const;
    return { ...(await record(project, feature, receipt, run.noTestRan)), output: keptOutput(run.output), moved };
  });
}

function objection({ outcome, reason, exitCode, noTestRan }: TestRun): string | null {
  if (reason !== null || exitCode !== 0) return reason;
  if (outcome === 'failed') return 'tests failed behind an exit 0';
  return noTestRan ? 'no test ran' : null;
}

/** A person has walked through the steps. `failedStep` is the one that did not hold. */
export async function confirmFeature(
  project: Project,
  feature: JudgedFeature,
  failedStep?: string,
): Promise<Verification> {
  await openJournalForWriting(project);
  const receipt = {
    outcome: failedStep === undefined ? 'confirmed' : 'failed',
    command: feature.command,
    byHand: true,
    reason: failedStep === undefined ? null : clip(failedStep, 200),
    exitCode: null,
    durationMs: 0,
    tests: null,
    fingerprint: await codeFingerprint(project, await readStateFiles(project)),
    branch: await branchOf(project),
    log: null,
  } as const;
  return { ...(await record(project, feature, receipt)), output: '', moved: [] };
}

async function branchOf({ repo }: Project): Promise<string | null> {
  return (repo && (await currentBranch(repo))) ?? null;
}

/** The receipt is written first: after a kill there may be a receipt without its pass, but never a pass without one. */
async function record(
  project: Project,
  feature: JudgedFeature,
  facts: Omit<ReceiptRecord, 'feature' | 'title' | 'regressed'>,
  noTestRan = false,
): Promise<Omit<Verification, 'output' | 'moved'>> {
  const last = feature.receipt;
  const wasVerified =
    last !== undefined &&
    (last.outcome !== 'failed' || last.regressed) &&
    (last.byHand || last.command === facts.command);
  const regressed = facts.outcome === 'failed' && wasVerified;
  const receipt = { feature: feature.id, title: clip(feature.title, 200), ...facts, regressed };
  const { id } = await appendEvent(project, 'receipt', receipt, feature.key);
  return { id, receipt, ...(await updateList(project, feature, receipt, noTestRan)) };
}
