// Runs the commands that call-main.ts asks for, each in its caller's environment.
const { PassThrough, Readable } = require('node:stream');
const { text } = require('node:stream/consumers');
const { main } = require('../../dist/commands.js');

process.on('disconnect', () => process.exit());

process.on('message', (call) => void run(call));

async function run({ argv, cwd, env }) {
  for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, env);
  const io = { cwd, stdin: Readable.from([]), stdout: new PassThrough(), stderr: new PassThrough() };
  const printed = Promise.all([text(io.stdout), text(io.stderr)]);
  const status = await main(argv, io);
  io.stdout.end();
  io.stderr.end();
  const [stdout, stderr] = await printed;
  process.send({ status, stdout, stderr });
}
