// Runs a command at most once for its key.
import { createHash, randomUUID } from 'node:crypto';
import { BatonError } from '../../base/errors';
import { canExecute } from '../../base/executable';
import { LifeSign } from '../../base/life-sign';
import { relativeName } from '../../base/paths';
import { ownNamespace } from '../../base/process';
import { maskCommand } from '../../base/secrets';
import { commandLine, shellQuote } from '../../base/shell';
import { visibly } from '../../base/text';
import type { Project } from '../../git/project';
import { writeLog } from '../../journal/logs';
import type { ActionRecord } from '../../journal/work-records';
import { blankAction, livingProcesses, signFolder, type Action } from './action';
import { lapses, presentCode } from './approval';
import { launch, type Ending, type Launch } from './launch';
import { inDoubt, record, withKey, withKeyLock, type Entry } from './ledger';
import { askProbe } from './probe';
import { stillRunning } from './settle';
import { witness } from './witness';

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
  /** Unless it is done: why not, with the remedy. */
  failure?: BatonError;
}

type Command = NonNullable<ActionRecord['command']>;

export async function runAction(project: Project, request: ActionRequest): Promise<ActionResult> {
  const { key, words } = request;
  if (!words[0]) {
    throw new BatonError('usage', 'Give the command after --, as in `baton action run --key K -- npm publish`.');
  }
  if (request.probe?.trim() === '') {
    throw new BatonError('usage', 'The probe is empty, and so would always say that the action happened.');
  }

  const begun = await withKey(project, key, async (entry) => {
    const cleared = await clear(project, request, entry);
    return 'ran' in cleared ? cleared : start(project, request, cleared);
  });
  if ('ran' in begun) return begun;

  const { started, sign } = begun;
  const action = await begun.ending
    .then((ending) =>
      // Under the lock, or a caller that had just read “running” would find this process gone, and take it for killed.
      withKeyLock(project, key, async () => {
        const finished = await finish(project, key, started, ending, request.signal?.aborted ?? false);
        await sign.leaveToChildren();
        // Until now this process's own sign made it look as if it were running.
        const isOver = finished.attempt && livingProcesses(project, finished.attempt).length === 0;
        return isOver ? { ...finished, state: 'unconfirmed' as const } : finished;
      }),
    )
    .finally(() => sign.close());
  const failure = action.state === 'done' ? undefined : new BatonError('failed', unconfirmed(action));
  return { action, ran: true, failure };
}

/** The record from which the command may start, or the result if it may not. */
async function clear(
  project: Project,
  request: ActionRequest,
  { action, doubt }: Entry,
): Promise<ActionRecord | ActionResult> {
  const { key, words, cwd } = request;
  const command = commandOf(words, `./${relativeName(project.boundary, cwd)}`);
  // One that has only been asked about has had no effect, so its command may still change. It is then asked about again.
  const isOther = action?.command?.hash !== command.hash || action.command.folder !== command.folder;
  if (action?.command && isOther && (action.wasStarted || action.state === 'done')) {
    return { action, ran: false, failure: differs(key, action.command, command) };
  }
  if (action?.state === 'done') return { action, ran: false };
  if (action?.state === 'running') return { action, ran: false, failure: stillRunning(project, action) };
  if (doubt !== undefined) throw inDoubt(key, doubt);

  const probed = action?.state === 'unconfirmed' ? await probe(project, request, action) : undefined;
  if (probed && probed.action.state !== 'not-done') return probed;
  if (!(await canExecute(words[0] ?? '', cwd))) {
    throw new BatonError(
      'failed',
      `“${words[0] ?? ''}” was not found, or is not executable, so nothing was run. For shell syntax, use \`sh -c '…'\`.`,
    );
  }
  const old = probed?.action ?? action ?? blankAction(project.root);
  // Leaving the flag out the second time does not get around it.
  if (!old.needsApproval && !request.needsApproval) return { ...old, command };

  const code = await presentCode(project);
  const lapsed = await lapses(project, old, command, code);
  if (old.approval && lapsed.length === 0) return old;
  const isAsked = action?.state === 'awaiting-approval' && lapsed.length === 0 && old.code === code;
  const reason = lapsed.join(' ') || old.reason;
  const asking = isAsked
    ? action
    : await record(project, key, old, {
        state: 'awaiting-approval',
        command,
        root: project.root,
        needsApproval: true,
        code,
        approval: null,
        settledBy: null,
        reason,
      });
  const message = `Action ${key} needs the user’s approval, so nothing was run: \`${command.text}\`, in ${command.folder}. ${reason ? `${reason} ` : ''}The user approves it in the editor, or with \`baton action approve ${shellQuote(key)}\`. Then run it again.`;
  return { action: asking, ran: false, failure: new BatonError('blocked', message) };
}

async function probe(
  project: Project,
  { key, probe: command, cwd, signal }: ActionRequest,
  action: Action,
): Promise<ActionResult> {
  const stands = (why: string, output = ''): ActionResult => ({
    action,
    ran: false,
    failure: new BatonError('blocked', `${why} ${unconfirmed(action)}`, output),
  });
  if (command === undefined) return stands('Nothing was run.');
  const answer = await askProbe(command, { cwd, signal, env: { BATON_ACTION_KEY: key } });
  if ('doubt' in answer) return stands(`Nothing was run, since the probe ${answer.doubt}.`, answer.output);
  // A program may close the pipe that it has inherited, as ssh does.
  if (!answer.happened && action.attempt?.processes.length && action.attempt.namespace !== ownNamespace()) {
    return stands(
      'It was started in another container or sandbox, where it may still be running, so only a person can let it run again.',
    );
  }
  const [state, reason] = answer.happened
    ? (['done', 'The probe found that it happened.'] as const)
    : (['not-done', 'The probe found that it did not happen.'] as const);
  return {
    action: await record(project, key, action, { state, reason, attempt: null, settledBy: 'probe' }),
    ran: false,
  };
}

async function start(
  project: Project,
  request: ActionRequest,
  old: ActionRecord,
): Promise<{ started: ActionRecord; ending: Promise<Ending>; sign: LifeSign }> {
  const fresh = { reason: null, settledBy: null, exitCode: null, stdout: null, stderr: null };
  let started: ActionRecord = { ...old, ...fresh, state: 'running', root: project.root, wasStarted: true };
  const env = { BATON_ACTION_KEY: request.key };
  const mark = randomUUID();
  const sign = await LifeSign.create(signFolder(project, mark));
  sign.show();
  try {
    const { ending } = await launch(
      { ...request, env, folder: project.dataDir, mark, pipe: sign.fd },
      async (attempt) => {
        started = { ...started, attempt };
        await witness(project, request.key, (await record(project, request.key, started, {})).event);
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
  // The result matters more than its output, which a full disk may refuse.
  const logOf = (output: string): Promise<string | null> => writeLog(project, output).catch(() => null);
  const result = { exitCode, stdout: await logOf(stdout), stderr: await logOf(stderr) };
  // A command that is told to stop may exit 0 without having finished.
  if (exitCode === 0 && !wasInterrupted) {
    return record(project, key, started, { ...result, state: 'done', attempt: null });
  }
  // What the command had started may still be at work.
  const attempt = started.attempt && { ...started.attempt, processes: [] };
  const reason = wasInterrupted
    ? 'It was interrupted.'
    : exitCode === null
      ? 'It was killed.'
      : `It exited ${exitCode}.`;
  return record(project, key, started, { ...result, state: 'unconfirmed', attempt, reason });
}

function commandOf(words: readonly string[], folder: string): Command {
  return {
    text: visibly(maskCommand(commandLine(words))),
    hash: createHash('sha256').update(JSON.stringify(words)).digest('hex'),
    folder,
  };
}

function differs(key: string, old: Command, given: Command): BatonError {
  if (old.hash === given.hash) {
    return new BatonError(
      'usage',
      `The key ${key} belongs to this command in another folder, so nothing was run. A new action needs a new key.\n  recorded: ${old.folder}\n  given:    ${given.folder}`,
    );
  }
  const hidden = old.text === given.text ? ' They differ in a secret that is masked.' : '';
  return new BatonError(
    'usage',
    `The key ${key} belongs to another command, so nothing was run.${hidden} A new action needs a new key.\n  recorded: ${old.text}\n  given:    ${given.text}`,
  );
}

function unconfirmed({ key, reason }: Action): string {
  return `Action ${key} is unconfirmed. ${reason ?? ''} That is no proof that nothing happened. Run it again with a --probe command that exits 0 if it happened and 1 if not, or have the user say so with \`baton action resolve ${shellQuote(key)} done\` or \`not-done\`.`;
}
