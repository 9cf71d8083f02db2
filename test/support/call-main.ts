// Calls the built command line's `main(argv, io)`, which saves starting Node and compiling Baton for each command.
//
// All calls go to one small process (main-process.cjs). Starting git costs in proportion to the parent's memory, so it is
// much cheaper there than in Mocha. A thread (main-thread.cjs) passes the calls on, so that a test can wait without `await`.
import { once } from 'node:events';
import path from 'node:path';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';

interface Call {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
}

interface Result {
  status: number | null;
  stdout: string;
  stderr: string;
}

let thread: ReturnType<typeof startThread> | undefined;

function startThread() {
  const { port1: port, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  new Worker(path.join(__dirname, 'main-thread.cjs'), {
    execArgv: [],
    workerData: { port: port2, answered },
    transferList: [port2],
  }).unref();
  // Waiting for the process also makes `time` count its work.
  process.on('exit', () => Atomics.wait(send('stop').answered, 0, 0, 5000));
  return { port, answered };
}

function send(message: Call | 'stop') {
  const { port, answered } = (thread ??= startThread());
  Atomics.store(answered, 0, 0);
  port.postMessage(message);
  return { port, answered };
}

/** It looks again after waking, since the notification may be a late one for the previous call. */
function waitFor(answered: Int32Array) {
  while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
}

function resultOf(answer: Result | Error) {
  if (answer instanceof Error) throw answer;
  return answer;
}

export function callMain(call: Call) {
  const { port, answered } = send(call);
  waitFor(answered);
  return resultOf(receiveMessageOnPort(port)?.message);
}

/** Calls must take turns, since they share one environment. */
export async function callMainAsync(call: Call) {
  const { port, answered } = send(call);
  const [answer] = await once(port, 'message');
  // The flag is set just after the message is sent, and must not be taken for the next call's.
  waitFor(answered);
  return resultOf(answer);
}
