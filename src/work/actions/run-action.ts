// Runs a command at most once for its key.
import { createHash, randomUUID } from 'node:crypto';
import { BatonError } from '../../base/errors';
import { canExecute } from '../../base/executable';
import { msg, sentences, type Text } from '../../base/message';
import { relativeName } from '../../base/paths';
import { Heartbeat, ownNamespace } from '../../base/process';
import { maskCommand } from '../../base/secrets';
import { commandLine, shellQuote } from '../../base/shell';
import { escapeInvisible } from '../../base/text';
import type { Project } from '../../git/project';
import { writeLog } from '../../journal/logs';
import type { ActionRecord } from '../../journal/work-records';
import { blankAction, livingProcesses, signFolder, type Action } from './action';
import { approvalProblems, currentCode } from './approval';
import { launchCommand, type Ending, type Launch } from './launch';
import {
  damagedJournalError,
  recordAction,
  stillRunningError,
  withKey,
  withKeyLock,
  writeStartMarker,
  type KeyStatus,
} from './ledger';
import { askProbe } from './probe';

export interface ActionRequest extends Pick<Launch, 'words' | 'cwd' | 'signal' | 'onOutput'> {
  key: string;
  /** Shell text that exits 0 if the action has happened, and 1 if it has not. */
  probe?: string;
  needsApproval?: boolean;
}

export interface ActionResult {
  action: Action;
  /** Whether the command ran in this call. */
  ran: boolean;
  /** Why the action is not done, and the remedy. */
  failure?: BatonError;
}

type Command = NonNullable<ActionRecord['command']>;

export async function runAction(project: Project, request: ActionRequest): Promise<ActionResult> {
  const { key, words } = request;
  if (!words[0]) {
    throw new BatonError('usage', msg`Give the command after --, as in \`baton action run --key K -- npm publish\`.`);
  }
  if (request.probe?.trim() === '') {
    throw new BatonError('usage', msg`The probe is empty, so it would always report that the action happened.`);
  }

  const begun = await withKey(project, key, async (status) => {
    const checked = await checkPreconditions(project, request, status);
    return 'ran' in checked ? checked : start(project, request, checked);
  });
  if ('ran' in begun) return begun;

  const { started, sign } = begun;
  const action = await begun.ending
    .then((ending) =>
      // Without the lock, a caller that has just read "running" could find this process gone and treat it as killed.
      withKeyLock(project, key, async () => {
        const finished = await finish(project, key, started, ending, request.signal?.aborted ?? false);
        await sign.leaveToChildren();
        // This process had the pipe open until now, which made the action look as if it were still running.
        const isOver = finished.attempt && livingProcesses(project, finished.attempt).length === 0;
        return isOver ? { ...finished, state: 'unconfirmed' as const } : finished;
      }),
    )
    .finally(() => sign.close());
  const failure = action.state === 'done' ? undefined : new BatonError('failed', unconfirmed(action));
  return { action, ran: true, failure };
}

/** Returns the record to start the command from, or the final result if the command must not run. */
async function checkPreconditions(
  project: Project,
  request: ActionRequest,
  { action, damage }: KeyStatus,
): Promise<ActionRecord | ActionResult> {
  const { key, words, cwd } = request;
  const command = commandOf(words, `./${relativeName(project.boundary, cwd)}`);
  // An action that never started has had no effect, so its command may change. It then needs a new approval.
  const isOther = action?.command?.hash !== command.hash || action.command.folder !== command.folder;
  if (action?.command && isOther && (action.wasStarted || action.state === 'done')) {
    return { action, ran: false, failure: keyReusedError(key, action.command, command) };
  }
  if (action?.state === 'done') return { action, ran: false };
  if (action?.state === 'running') return { action, ran: false, failure: stillRunningError(project, action) };
  if (damage !== undefined) throw damagedJournalError(key, damage);

  const probed = action?.state === 'unconfirmed' ? await probe(project, request, action) : undefined;
  if (probed && probed.action.state !== 'not-done') return probed;
  if (!(await canExecute(words[0] ?? '', cwd))) {
    const shell = process.platform === 'win32' ? 'cmd /c "…"' : "sh -c '…'";
    throw new BatonError(
      'failed',
      msg`“${words[0] ?? ''}” was not found, or is not executable, so nothing was run. For shell syntax, use \`${shell}\`.`,
    );
  }
  const old = probed?.action ?? action ?? blankAction(project.root);
  // Once an action needs approval, omitting the flag on a later call does not bypass it.
  if (!old.needsApproval && !request.needsApproval) return { ...old, command };

  const code = await currentCode(project);
  const problems = await approvalProblems(project, old, command, code);
  if (old.approval && problems.length === 0) return old;
  const isAsked = action?.state === 'awaiting-approval' && problems.length === 0 && old.code === code;
  const reason = sentences(...problems) || old.reason;
  const asking = isAsked
    ? action
    : await recordAction(project, key, old, {
        state: 'awaiting-approval',
        command,
        root: project.root,
        needsApproval: true,
        code,
        approval: null,
        settledBy: null,
        reason,
      });
  const message = sentences(
    msg`Action ${key} needs the user’s approval, so nothing was run: \`${command.text}\`, in ${command.folder}.`,
    reason,
    msg`The user approves it in the editor, or with \`baton action approve ${shellQuote(key)}\`. Then run it again.`,
  );
  return { action: asking, ran: false, failure: new BatonError('blocked', message) };
}

async function probe(
  project: Project,
  { key, probe: command, cwd, signal }: ActionRequest,
  action: Action,
): Promise<ActionResult> {
  const blocked = (why: Text, output = ''): ActionResult => ({
    action,
    ran: false,
    failure: new BatonError('blocked', sentences(why, unconfirmed(action)), output),
  });
  if (command === undefined) return blocked(msg`Nothing was run.`);
  const answer = await askProbe(command, { cwd, signal, env: { BATON_ACTION_KEY: key } });
  if ('doubt' in answer) return blocked(msg`Nothing was run, since ${answer.doubt}.`, answer.output);
  // The command may still be alive in the other namespace: some programs, such as ssh, close inherited pipes.
  if (!answer.happened && action.attempt?.processes.length && action.attempt.namespace !== ownNamespace()) {
    return blocked(
      msg`It was started in another container or sandbox, where it may still be running, so only a person can let it run again.`,
    );
  }
  const [state, reason] = answer.happened
    ? (['done', msg`The probe found that it happened.`] as const)
    : (['not-done', msg`The probe found that it did not happen.`] as const);
  const resolved = await recordAction(project, key, action, { state, reason, attempt: null, settledBy: 'probe' });
  return { action: resolved, ran: false };
}

async function start(
  project: Project,
  request: ActionRequest,
  old: ActionRecord,
): Promise<{ started: ActionRecord; ending: Promise<Ending>; sign: Heartbeat }> {
  const fresh = { reason: null, settledBy: null, exitCode: null, stdout: null, stderr: null };
  let started: ActionRecord = { ...old, ...fresh, state: 'running', root: project.root, wasStarted: true };
  const env = { BATON_ACTION_KEY: request.key };
  const mark = randomUUID();
  const sign = await Heartbeat.create(signFolder(project, mark));
  sign.start();
  try {
    const { ending } = await launchCommand(
      { ...request, env, folder: project.dataDir, mark, pipe: sign.fd },
      async (attempt) => {
        started = { ...started, attempt };
        await writeStartMarker(project, request.key, (await recordAction(project, request.key, started, {})).event);
      },
    );
    return { started, ending, sign };
  } catch (error) {
    await sign.leaveToChildren();
    throw error;
  }
}

async function finish(
  project: Project,
  key: string,
  started: ActionRecord,
  { exitCode, stdout, stderr }: Ending,
  wasInterrupted: boolean,
): Promise<Action> {
  // The result must be recorded even if a full disk prevents saving the output.
  const logOf = (output: string): Promise<string | null> => writeLog(project, output).catch(() => null);
  const result = { exitCode, stdout: await logOf(stdout), stderr: await logOf(stderr) };
  // An interrupted command may exit 0 without having finished.
  if (exitCode === 0 && !wasInterrupted) {
    return recordAction(project, key, started, { ...result, state: 'done', attempt: null });
  }
  // Child processes of the command may still be running.
  const attempt = started.attempt && { ...started.attempt, processes: [] };
  const reason = wasInterrupted
    ? msg`It was interrupted.`
    : exitCode === null
      ? msg`It was killed.`
      : msg`It exited ${exitCode}.`;
  return recordAction(project, key, started, { ...result, state: 'unconfirmed', attempt, reason });
}

function commandOf(words: readonly string[], folder: string): Command {
  return {
    text: escapeInvisible(maskCommand(commandLine(words))),
    hash: createHash('sha256').update(JSON.stringify(words)).digest('hex'),
    folder,
  };
}

function keyReusedError(key: string, old: Command, given: Command): BatonError {
  const isSameCommand = old.hash === given.hash;
  const field = isSameCommand ? 'folder' : 'text';
  const message = sentences(
    isSameCommand
      ? msg`The key ${key} belongs to this command in another folder, so nothing was run.`
      : msg`The key ${key} belongs to another command, so nothing was run.`,
    !isSameCommand && old.text === given.text && msg`They differ in a secret that is masked.`,
    msg`A new action needs a new key.\n  recorded: ${old[field]}\n  given:    ${given[field]}`,
  );
  return new BatonError('usage', message);
}

function unconfirmed({ key, reason }: Action): Text {
  return msg`Action ${key} is unconfirmed. ${reason ?? ''} It may still have happened. Run it again with a --probe command that exits 0 if it happened and 1 if not, or ask the user to run \`baton action resolve ${shellQuote(key)} done\` or \`not-done\`.`;
}
