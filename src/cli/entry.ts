// The entry point of `baton`. Hooks, `context`, `brief` and `recall` run without loading the other commands, because a
// hook runs after every tool call, a status line asks for the context as often, and an agent waits for the other two.
import path from 'node:path';
import { isNewEnough, OLDEST_NODE } from '../base/node-version';
import { loadBundle } from './code-cache';
import type { hook } from './hook';
import type { cachedContextText, ContextOptions } from './show-context';
import type { RecallOptions } from './show-recall';
import { printOnce } from './stdio';

/** If `work` returns true, nothing is left to do, and the process exits without Node's clean-up. */
async function runCached(name: string, work: (exports: unknown) => Promise<boolean>): Promise<void> {
  const bundle = loadBundle(path.join(__dirname, name));
  if (!(await work(bundle.exports))) return;
  bundle.save();
  process.exit();
}

/** Undefined for anything but the plain forms of `baton context`. */
function contextOptions([command, ...words]: string[]): ContextOptions | undefined {
  const [flag, transcript, ...more] = words.filter((word) => word !== '--json');
  const isPlain =
    flag === undefined ||
    (flag === '--transcript' && words[words.indexOf(flag) + 1] === transcript && transcript && more.length === 0);
  return command === 'context' && isPlain ? { transcript, json: words.includes('--json') || undefined } : undefined;
}

/** Undefined for anything but the plain forms of `baton recall`. */
function recallOptions([command, ...rest]: string[]): RecallOptions | undefined {
  const words = rest.filter((word) => word !== '--json');
  const [flag, limit] = words.includes('--limit') ? words.splice(words.indexOf('--limit'), 2) : [];
  const isPlain = !words.some((word) => word.startsWith('-')) && (flag === undefined || limit !== undefined);
  return command === 'recall' && isPlain ? { words, limit, json: rest.includes('--json') || undefined } : undefined;
}

function print(text: Promise<string>): void {
  text.then(printOnce).catch(async (error: unknown) => {
    process.exitCode = (await import('./main')).reportError(error, process);
  });
}

async function runCommand(): Promise<void> {
  const { main, processIo } = await import('./main');
  process.exitCode = await main(process.argv.slice(2), processIo());
}

function start(words: string[]): void {
  const folder = words[0] === '-C' && words.length > 1 ? words.splice(0, 2)[1] : undefined;
  const here = folder ?? '.';
  const [context, recall] = [contextOptions(words), recallOptions(words)];
  if (words[0] === 'hook' && !words.includes('--help') && !words.includes('-h')) {
    const connector = words[1] === '--agent' ? words[2] : undefined;
    // A hook must never break the agent.
    runCached('hook.js', (bundle) => (bundle as { hook: typeof hook }).hook({ folder, connector })).catch(
      () => undefined,
    );
  } else if (context) {
    const show = async (bundle: unknown): Promise<boolean> =>
      printOnce(await (bundle as { cachedContextText: typeof cachedContextText }).cachedContextText(here, context));
    // The full command reports any error.
    runCached('context.js', show).catch(runCommand);
  } else if (recall) print(import('./show-recall').then(({ recallText }) => recallText(here, recall)));
  else if (/^brief(?: --json)?$/.test(words.join(' '))) {
    print(import('./show-brief').then(({ briefText }) => briefText(here, { json: words.length > 1 || undefined })));
  } else void runCommand();
}

// The launcher sets it for the editor's runtime. It would turn an Electron program that a git hook starts into plain Node.
delete process.env.ELECTRON_RUN_AS_NODE;
if (isNewEnough(process.versions.node)) start(process.argv.slice(2));
else {
  const remedy = 'Use a newer one, or the launcher that the editor installs in ~/.baton/bin.';
  console.error(`baton: Node ${process.versions.node} is too old: Baton needs ${OLDEST_NODE}. ${remedy}`);
  process.exitCode = 1;
}
