// Runs a feature's command, or takes a person's word for it, and records the receipt.
import { describeDuration } from '../base/duration';
import { BatonError, describeProblem } from '../base/errors';
import { isCommandNotFound, runShell, type ShellResult, type Watching } from '../base/shell';
import { clip, oneLine } from '../base/text';
import { requireValidConfig, type Project } from '../git/project';
import type { ReceiptRecord } from '../journal/receipt-records';
import { appendEvent, openJournalForWriting, readJournal } from '../journal/journal';
import { keptOutput, writeLog } from '../journal/logs';
import { readStateFiles, type StateFiles } from '../notes/state-files';
import { markFeature } from '../notes/write';
import { cannotFail } from './cannot-fail';
import { changedSince, codeFingerprint } from './code';
import { judgeFeatures, type JudgedFeature } from './receipts';
import { readTestOutput, saysNoTestRan } from './test-output';

export interface VerifyOptions extends Watching {
  /** For a feature that has no `verify` field. It is remembered. */
  command?: string;
  timeoutMs?: number;
}

export interface Verification {
  id: string;
  receipt: ReceiptRecord;
  output: string;
  /** Why the list was not brought into line with the receipt. */
  unmarked: string | undefined;
  /** Files that changed while the command ran, so that its receipt is of older code already. */
  moved: string[];
}

/** The features with their commands. It throws where there is no list to read. */
export async function listFeatures(project: Project): Promise<JudgedFeature[]> {
  requireValidConfig(project);
  const { features, sources, problems } = await readStateFiles(project);
  if (features) return judgeFeatures(features.items, await readJournal(project), null);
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

/** Undefined if it was cancelled, which says nothing about the feature. */
export async function verifyFeature(
  project: Project,
  feature: JudgedFeature,
  { command: given, timeoutMs = project.config.checkTimeoutMinutes * 60_000, ...watching }: VerifyOptions = {},
): Promise<Verification | undefined> {
  const command = commandFor(feature, given);
  await openJournalForWriting(project);
  // Taken first: an edit made while the command runs has not been verified.
  const fingerprint = await codeFingerprint(project, await readStateFiles(project));
  const result = await runShell(command, { ...watching, cwd: project.root, timeoutMs });
  if (result.ending === 'cancelled') return undefined;
  const { tests } = readTestOutput(result.output);
  if (isCommandNotFound(result) && command !== feature.command) {
    throw new BatonError(
      'failed',
      `\`${clip(command, 200)}\` was not found, so nothing was recorded. Give the program and its arguments as separate words, or use \`sh -c '…'\`.`,
      result.output.trim(),
    );
  }
  const reason = objection(result, tests?.failed ?? 0, timeoutMs);
  const receipt = {
    outcome: result.exitCode === 0 && reason === null ? 'passed' : 'failed',
    command,
    byHand: false,
    reason,
    exitCode: result.exitCode,
    durationMs: result.durationMs,
    tests,
    fingerprint,
    log: await writeLog(project, result.output),
  } as const;
  return {
    ...(await record(project, feature, receipt)),
    output: keptOutput(result.output),
    moved: await changedSince(project, fingerprint),
  };
}

function objection({ ending, exitCode, output }: ShellResult, failedTests: number, timeoutMs: number): string | null {
  if (ending === 'timed-out') return `timed out after ${describeDuration(timeoutMs)}`;
  if (exitCode === null) return 'it was killed';
  if (exitCode !== 0) return null;
  if (failedTests > 0) return 'tests failed behind an exit 0';
  return saysNoTestRan(output) ? 'no test ran' : null;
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
    log: null,
  } as const;
  return { ...(await record(project, feature, receipt)), output: '', moved: [] };
}

/** The receipt is written first: after a kill there may be a receipt without its pass, but never a pass without one. */
async function record(
  project: Project,
  feature: JudgedFeature,
  facts: Omit<ReceiptRecord, 'feature' | 'title' | 'regressed'>,
): Promise<Pick<Verification, 'id' | 'receipt' | 'unmarked'>> {
  const passes = facts.outcome !== 'failed';
  const wasVerified =
    feature.receipt !== undefined && (feature.receipt.outcome !== 'failed' || feature.receipt.regressed);
  const receipt = { feature: feature.id, title: clip(feature.title, 200), ...facts, regressed: !passes && wasVerified };
  const { id } = await appendEvent(project, 'receipt', receipt, feature.key);
  return { id, receipt, unmarked: await mark(project, await readStateFiles(project), feature, passes) };
}

async function mark(
  project: Project,
  { features, sources }: StateFiles,
  { key, id }: JudgedFeature,
  passes: boolean,
): Promise<string | undefined> {
  const now = judgeFeatures(features?.items ?? [], undefined, null).find((feature) => feature.key === key);
  if (!now) return `Feature ${id} was reworded or removed meanwhile, so the list was left as it is.`;
  if (now.passes === passes) return undefined;
  const { file = '', owner } = sources.features;
  if (owner) return `${file} belongs to ${owner}, so set the status there.`;
  await markFeature(project, now, passes);
  return undefined;
}
