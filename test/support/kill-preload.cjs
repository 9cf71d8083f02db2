// Loaded into a Baton process by kill.ts. It logs each step that has an effect, and kills the process at a chosen one.
const { ChildProcess } = require('node:child_process');
const fs = require('node:fs');

const { matching, step, group, log } = JSON.parse(process.env.BATON_TEST_KILL);
// The processes that this one starts are not meant.
delete process.env.NODE_OPTIONS;
delete process.env.BATON_TEST_KILL;

const pattern = new RegExp(matching);
const logFile = fs.openSync(log, 'a');
let count = 0;

function reach(...words) {
  const name = words.join(' ').replace(/\s+/g, ' ').trim();
  if (!pattern.test(name)) return;
  fs.writeSync(logFile, `${name.slice(0, 300)}\n`);
  if (++count === step) process.kill(group ? -process.pid : process.pid, 'SIGKILL');
}

/** `describe` gives the words that follow the method's name in the name of the step. */
function watch(owner, method, describe) {
  const original = owner[method];
  owner[method] = function (...args) {
    reach(method, describe(...args));
    return original.apply(this, args);
  };
}

for (const method of ['appendFile', 'rm', 'unlink', 'writeFile']) watch(fs.promises, method, (file) => file);
watch(fs.promises, 'rename', (from, to) => to);
watch(fs, 'appendFileSync', (file, content) => `${file} ${content}`);

const { open } = fs.promises;
fs.promises.open = async (file, ...rest) => {
  const handle = await open(file, ...rest);
  for (const method of ['write', 'writeFile']) watch(handle, method, (content) => `${file} ${content}`);
  return handle;
};

// Starting a process is two steps, so that a kill can also come while it runs.
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  reach('spawn', ...options.args);
  const result = spawn.call(this, options);
  reach('spawned', ...options.args);
  return result;
};
