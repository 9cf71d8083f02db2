// Calls the built command line's `main(argv, io)` in this process, which saves starting Node and compiling Baton anew.
// It runs on a thread of its own, so that a test can wait for it without `await`, and can give up on a hang.
import path from 'node:path';
import { MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker } from 'node:worker_threads';

interface Result {
  status: number | null;
  stdout: string;
  stderr: string;
}

let thread: ReturnType<typeof startThread> | undefined;

function startThread() {
  const { port1: port, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(path.join(__dirname, 'main-thread.cjs'), {
    env: SHARE_ENV,
    execArgv: [],
    workerData: { port: port2, answered },
    transferList: [port2],
  });
  worker.unref();
  return { worker, port, answered };
}

export function callMain(argv: string[], cwd: string, env: NodeJS.ProcessEnv, timeoutMs: number): Result {
  const { worker, port, answered } = (thread ??= startThread());
  const own = { ...process.env };
  setEnvironment(env);
  Atomics.store(answered, 0, 0);
  port.postMessage({ argv, cwd });
  Atomics.wait(answered, 0, 0, timeoutMs);
  setEnvironment(own);
  const answer = receiveMessageOnPort(port)?.message ?? new Error(`baton ${argv.join(' ')} did not end.`);
  if (!(answer instanceof Error)) return answer;
  thread = undefined;
  void worker.terminate();
  throw answer;
}

function setEnvironment(env: NodeJS.ProcessEnv) {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) Reflect.deleteProperty(process.env, name);
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}
