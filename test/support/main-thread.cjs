// Passes each call from call-main.ts to main-process.cjs, and replaces that process after a crash or a hang.
const { fork } = require('node:child_process');
const path = require('node:path');
const { clearTimeout, setTimeout } = require('node:timers');
const { workerData } = require('node:worker_threads');

const { port, answered } = workerData;
let child;

function answer(result) {
  port.postMessage(result);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

function forward(call) {
  if (!child?.connected) {
    const stdio = ['ignore', 'ignore', 'inherit', 'ipc'];
    child = fork(path.join(__dirname, 'main-process.cjs'), { env: call.env, execArgv: [], stdio });
  }
  const timer = setTimeout(() => child.kill('SIGKILL'), call.timeoutMs);
  const finish = (result) => {
    clearTimeout(timer);
    child.off('message', finish).off('exit', fail);
    answer(result);
  };
  const fail = (code, signal) => finish(new Error(`baton ${call.argv.join(' ')} crashed or hung (${signal ?? code}).`));
  child.on('message', finish).on('exit', fail).send(call);
}

port.on('message', (message) => {
  if (message !== 'stop') forward(message);
  else if (child?.connected) child.on('exit', answer).kill('SIGKILL');
  else answer();
});
