// Runs a feature's command or records a manual test, and writes the receipt.
import path from 'node:path';
import { BatonError, describeProblem } from '../base/errors';
import { withLock } from '../base/lock';
import { msg, sentences, type Text } from '../base/message';
import type { ShellControls } from '../base/shell';
import { clip, oneLine } from '../base/text';
import { requireValidConfig, type Project } from '../git/project';
import type { ReceiptRecord } from '../journal/evidence-records';
import { appendEvent, openJournalForWriting, readJournal } from '../journal/journal';
import { keptOutput } from '../journal/logs';
import { readStateFiles } from '../notes/state-files';
import { cannotFail } from './cannot-fail';
import { prepareOwnReport, reportFiles, reportsOfCommand } from './check-report';
import { checkedOut, testedCode } from './fingerprint';
import { pinCommand } from './guard/start';
import { updateList, type ListUpdate } from './list-update';
import { judgeFeatures, type JudgedFeature } from './receipts';
import { runTests, writeTestLog, type TestRun } from './run-tests';

const SEPARATE_WORDS = msg`Give the program and its arguments as separate words, or use \`sh -c '…'\`.`;

export interface VerifyOptions extends ShellControls {
  /** For a feature that has no `verify` field. The command is saved in that field if possible. */
  command?: string;
  timeoutMs?: number;
}

export interface Verification extends ListUpdate {
  id: string;
  receipt: ReceiptRecord;
  output: string;
  /** Files that changed while the command ran, which makes the receipt outdated already. */
  moved: string[];
}

/** The command could not be run, which says nothing about the feature. */
export class NotRunError extends BatonError {
  constructor(
    feature: JudgedFeature,
    readonly reason: Text,
    output: string,
  ) {
    super('failed', msg`Feature ${feature.id} was not run, and nothing was changed: ${reason}.`, output);
  }
}

/** The features, with their status on the current code. Throws if there is no readable list. */
export async function listFeatures(project: Project): Promise<JudgedFeature[]> {
  requireValidConfig(project);
  const state = await readStateFiles(project);
  const { features, sources, problems } = state;
  if (features) {
    const journal = await readJournal(project);
    const { code = null, branch = null } = journal.latest('receipt') ? await checkedOut(project, state) : {};
    return judgeFeatures(features.items, journal, code, { worktree: project.worktree, branch });
  }
  const damage = problems.find(({ file }) => file === sources.features.file);
  throw new BatonError(
    'usage',
    damage ? describeProblem(damage) : msg`This project has no feature list. Run \`baton init\` to create one.`,
  );
}

/** Finds a feature by id, or by position if ids repeat: `@3` is the third entry. */
export function featureNamed(features: readonly JudgedFeature[], name: string): JudgedFeature {
  const matching = features.filter(({ id }) => id === name);
  const found = matching.length === 1 ? matching[0] : features.find((_, index) => `@${index + 1}` === name);
  if (found) return found;
  const choices = matching.map((twin) => `\n  @${features.indexOf(twin) + 1}  ${clip(twin.title, 100)}`).join('');
  throw new BatonError(
    'usage',
    choices
      ? msg`Several features have the id ${name}. Choose one by its position:${choices}`
      : msg`There is no feature “${oneLine(name)}”. Run \`baton status --json\` to list the ids.`,
  );
}

/** Throws if the feature has no command, or its command cannot fail. */
export function commandFor(feature: JudgedFeature, given?: string): string {
  const command = feature.verify ?? given ?? feature.command;
  if (command === null) {
    throw new BatonError(
      'usage',
      msg`Feature ${feature.id} has no command yet. Give it a "verify" field, or run \`baton verify ${feature.id} -- COMMAND\`.`,
    );
  }
  if (cannotFail(command)) {
    throw new BatonError(
      'usage',
      msg`\`${clip(oneLine(command), 200)}\` cannot fail: it exits 0 whatever the code does, so it cannot verify feature ${feature.id}. Use a command that fails when the feature is broken.`,
    );
  }
  return command;
}

/** Returns undefined if cancelled. Throws if a tool is missing or the command hides its status. */
export async function verifyFeature(
  project: Project,
  feature: JudgedFeature,
  { command: given, timeoutMs = project.config.checkTimeoutMinutes * 60_000, ...watching }: VerifyOptions = {},
): Promise<Verification | undefined> {
  const command = commandFor(feature, given && portableCommand(given, project.root));
  await openJournalForWriting(project);
  return withVerifyLock(project, watching, async (env) => {
    const { code: before, branch } = await checkedOut(project);
    await prepareOwnReport(project, command);
    const reporting = { reports: reportsOfCommand(project, command), mayNotReport: true };
    const run = await runTests(command, { ...watching, ...reporting, env, cwd: project.root, timeoutMs });
    if (run.ending === 'cancelled') return undefined;
    if (run.outcome === 'not-run') {
      const error = new NotRunError(feature, run.reason ?? '', keptOutput(run.output).trim());
      const isOneWord = command !== feature.command && /^'[^']* [^']*'$|^"[^"]* [^"]*"$/.test(command);
      throw isOneWord ? new BatonError('failed', sentences(error.text, SEPARATE_WORDS), error.output) : error;
    }
    const written = [...(await reportFiles(project)), ...(run.reports?.files ?? [])];
    const { fingerprint, moved } = await testedCode(project, before, command, written);
    if (feature.verify !== null) await pinCommand(project, feature, command);
    const reason = failureReason(run);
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

function failureReason({ outcome, reason, exitCode, noTestRan }: TestRun): Text | null {
  if (reason !== null || exitCode !== 0) return reason;
  if (outcome === 'failed') return msg`tests failed despite exit code 0`;
  return noTestRan ? msg`no test ran` : null;
}

/** Records a manual test of the feature's steps. `failedStep` is the step that failed, if any. */
export async function confirmFeature(
  project: Project,
  feature: JudgedFeature,
  failedStep?: string,
): Promise<Verification> {
  await openJournalForWriting(project);
  const { code, branch } = await checkedOut(project);
  const receipt = {
    outcome: failedStep === undefined ? 'confirmed' : 'failed',
    command: feature.command,
    byHand: true,
    reason: failedStep === undefined ? null : clip(failedStep, 200),
    exitCode: null,
    durationMs: 0,
    tests: null,
    fingerprint: code,
    branch,
    log: null,
  } as const;
  return { ...(await record(project, feature, receipt)), output: '', moved: [] };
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

/** The variable that tells a nested `baton verify` that its parent has the lock. */
const LOCK_VARIABLE = 'BATON_VERIFYING';
const LOCK_RETRY_MS = 300;
const WAITING = msg`Waiting for another verification to end.`;

/**
 * Runs one verification at a time across processes and worktrees, because commands may share a port or a database.
 * Waits without a timeout, and returns undefined if cancelled. `work` gets the command's environment.
 */
async function withVerifyLock<T>(
  { dataDir }: Project,
  { signal, onOutput }: ShellControls,
  work: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T | undefined> {
  const lock = path.join(dataDir, 'verify.lock');
  if (process.env[LOCK_VARIABLE] === lock) return work({});
  const progress = { hasLock: false };
  const enter = (): Promise<T> => {
    progress.hasLock = true;
    return work({ [LOCK_VARIABLE]: lock });
  };
  for (let attempt = 0; !signal?.aborted; attempt++) {
    if (attempt === 1) onOutput?.(msg`${WAITING}\n`);
    try {
      return await withLock(lock, enter, LOCK_RETRY_MS);
    } catch (error) {
      if (progress.hasLock || !(error instanceof BatonError) || error.kind !== 'blocked') throw error;
    }
  }
  return undefined;
}

const CHANGES_FOLDER = /\b(?:cd|pushd)\s|\s(?:-C|--(?:prefix|cwd|dir|directory))\b/;

/** Makes the project's path relative, so that a worktree or clone tests its own code. Does nothing after a `cd`. */
export function portableCommand(command: string, root: string): string {
  const escaped = root.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const relative = command.replace(new RegExp(`(?<=^|[\\s'"=])${escaped}(?=$|[\\s'"/\\\\;&|)])`, 'g'), '\0');
  // The argument of the `cd` itself is still resolved from the project's folder.
  const beforeLast = relative.slice(0, relative.lastIndexOf('\0')).replace(/\S+\s+['"]?$|\bcd\s+['"]?\0(?![/\\])/g, '');
  return CHANGES_FOLDER.test(beforeLast) ? command : relative.replaceAll('\0', '.');
}
