// The other end of call-main.ts.
const { PassThrough, Readable } = require('node:stream');
const { text } = require('node:stream/consumers');
const { workerData } = require('node:worker_threads');

const { port, answered } = workerData;

function answer(result) {
  port.postMessage(result);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

process.on('uncaughtException', answer);

port.on('message', async ({ argv, cwd }) => {
  const { main } = require('../../dist/commands.js');
  const io = { cwd, stdin: Readable.from([]), stdout: new PassThrough(), stderr: new PassThrough() };
  const printed = Promise.all([text(io.stdout), text(io.stderr)]);
  const status = await main(argv, io);
  io.stdout.end();
  io.stderr.end();
  const [stdout, stderr] = await printed;
  answer({ status, stdout, stderr });
});
