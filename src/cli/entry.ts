// The entry point of `baton`. Hooks, `context`, `brief` and `recall` run without loading the other commands, because a
// hook runs after every tool call, a status line asks for the context as often, and an agent waits for the other two.
import { parseCall } from '../agent/hook/call';
import { isQuiet } from '../agent/hook/quick-path';
import type { RecallOptions } from './show-recall';
import { printOnce, readJsonInput } from './stdio';

async function hook(folder: string | undefined, connector: string | undefined): Promise<void> {
  const call = parseCall(readJsonInput(), { folder, connector });
  if (!call || (await isQuiet(call).catch(() => false))) return;
  await (await import('./main')).printHookAnswer(call);
}

/** Undefined for anything but the plain forms of `baton context`. */
function contextOptions([command, ...words]: string[]): { transcript?: string; json?: true } | undefined {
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

const words = process.argv.slice(2);
const folder = words[0] === '-C' && words.length > 1 ? words.splice(0, 2)[1] : undefined;
const start = folder ?? '.';
const [context, recall] = [contextOptions(words), recallOptions(words)];
if (words[0] === 'hook' && !words.includes('--help') && !words.includes('-h')) {
  // A hook must never break the agent.
  hook(folder, words[1] === '--agent' ? words[2] : undefined).catch(() => undefined);
} else if (context) print(import('./show-context').then(({ contextText }) => contextText(start, context, process)));
else if (recall) print(import('./show-recall').then(({ recallText }) => recallText(start, recall)));
else if (/^brief(?: --json)?$/.test(words.join(' '))) {
  print(import('./show-brief').then(({ briefText }) => briefText(start, { json: words.length > 1 || undefined })));
} else void runCommand();
