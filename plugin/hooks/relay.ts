// Baton's mod for Claude Code. When a turn ends with a relay due, it runs /clear and sends the next prompt. `baton relay`
// makes every decision, so the mod does nothing where Baton is missing or the relay is off.

/** How long the user has to press Esc. */
const COUNTDOWN_MS = 3000;

/** The part of Claude Code's API for mods that this one uses. */
interface Engine {
  clock: { sleep(ms: number): Promise<unknown> };
  command: { run(call: { command: string }): Promise<unknown> };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  fs: { exists(file: string): Promise<boolean> };
  process: { run(words: string[]): Promise<{ stdout: string }> };
  prompt: { submit(prompt: { text: string; asUser: true }): Promise<unknown> };
  session: { id(): Promise<string> };
  ui: { log(text: string): unknown; status(text: string | undefined): unknown };
}

interface Events {
  'session.start': { isInteractive: boolean };
  'session.state': { status: 'busy' | 'waiting' | 'idle' };
  'turn.complete': { agentId?: string; reason: 'answer' | 'aborted' | 'refusal' | 'error' };
  'ui.key': object;
}

type Handler<E> = ($: Engine, event: E, next: (event: E) => Promise<unknown>) => Promise<unknown>;

interface On {
  <K extends keyof Events>(name: K, handler: Handler<Events[K]>): void;
  <K extends keyof Events>(name: K, filter: object, handler: Handler<Events[K]>): void;
}

/** What `baton relay` prints. */
interface Answer {
  /** Set if the relay can go ahead. */
  prompt?: string;
  /** For the user. */
  message?: string;
}

const session = { isInteractive: false, isIdle: true, hasEscaped: false };

export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    session.isInteractive = event.isInteractive;
    await $.env.set('BATON_MOD', event.isInteractive ? '1' : undefined);
    return next(event);
  });
  on('session.state', (_, event, next) => {
    session.isIdle = event.status === 'idle';
    return next(event);
  });
  on('ui.key', { component: 'Prompt', key: 'escape' }, (_, event, next) => {
    session.hasEscaped = true;
    return next(event);
  });
  on('turn.complete', async ($, event, next) => {
    if (!session.isInteractive || event.agentId !== undefined) return next(event);
    session.hasEscaped = false;
    const result = await next(event);
    // Not awaited: /clear runs only once the turn is over.
    void relay($, event.reason === 'answer')
      .catch(String)
      .then((message) => message && $.ui.log(message));
    return result;
  });
}

/** Returns a line for the user, if a relay that was due has not happened. */
async function relay($: Engine, hasAnswered: boolean): Promise<string | undefined> {
  const from = await $.session.id();
  const due = await baton($, hasAnswered ? 'peek' : 'cancel', from);
  if (due.prompt === undefined) return due.message;
  $.ui.status(due.message);
  await $.clock.sleep(COUNTDOWN_MS);
  $.ui.status(undefined);
  if (session.hasEscaped) return (await baton($, 'cancel', from)).message;
  // /clear would wait for a running turn or agent, and then clear its result away. The end of that turn asks again.
  if (!isIdle() || (await $.session.id()) !== from) return undefined;
  const taken = await baton($, 'take', from);
  if (taken.prompt === undefined) return taken.message;
  if (!isIdle()) return (await baton($, 'cancel', from)).message;
  // The fresh session's hook reads it.
  await $.env.set('BATON_RELAYED_FROM', from);
  await $.command.run({ command: 'clear' });
  await $.prompt.submit({ text: taken.prompt, asUser: true });
  return undefined;
}

function isIdle(): boolean {
  return session.isIdle;
}

async function baton($: Engine, step: 'peek' | 'take' | 'cancel', id: string): Promise<Answer> {
  const isWindows = (await $.env.get('OS')) === 'Windows_NT';
  const userHome = isWindows ? await $.env.get('USERPROFILE') : await $.env.get('HOME');
  const launcher = `${(await $.env.get('BATON_HOME')) || `${userHome ?? ''}/.baton`}/bin/baton`;
  if (!(await $.fs.exists(launcher))) return {};
  const program = isWindows ? ['cmd.exe', '/d', '/c', 'call', `${launcher}.cmd`] : [launcher];
  const { stdout } = await $.process.run([...program, 'relay', step, id]);
  return JSON.parse(stdout || '{}') as Answer;
}
