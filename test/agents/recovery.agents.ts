import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually, repoWith, type TestProject } from '../support/project';
import { DRIVERS, inTranscript } from './support/drivers';
import { ScriptedModel } from './support/model';
import { agentEnvironment } from './support/rig';

const REQUEST = 'Page the orders by cursor';
const CLAUDE = ['claude', '--allowedTools', 'Bash', '-p'];

describe('a real agent that dies in mid-task, with no hook', () => {
  const model = new ScriptedModel();
  let shop: TestProject;
  before(() => model.start());
  after(() => model.stop());
  beforeEach(() => {
    shop = repoWith({ 'test.js': "throw new TypeError('rows is undefined');\n" });
    shop.env = agentEnvironment(model);
  });

  const steps = ['echo 1 > list.js', 'node test.js'].map((command) => ({
    tokens: 20_000,
    call: DRIVERS.claude.shell(command),
  }));

  function start([program = '', ...args]: string[]) {
    const child = spawn(program, [...args, REQUEST], { cwd: shop.dir, env: shop.env, stdio: 'ignore', detached: true });
    return { kill: () => process.kill(-(child.pid ?? assert.fail()), 'SIGKILL'), exit: once(child, 'exit') };
  }

  /** An agent may write a step to its transcript only after it has sent the next request. */
  async function untilHanging() {
    await eventually(() => assert.equal(model.requests.length, 3), 60_000);
    await eventually(() => shop.shell(inTranscript('rows is undefined')));
  }

  it('is at work until Claude Code is killed, and is then recovered', async () => {
    model.play(...steps, { tokens: 0, hangs: true });
    const claude = start(CLAUDE);
    try {
      await untilHanging();
      await eventually(() => assert.match(shop.ok('brief'), /Still working in this folder/));
    } finally {
      claude.kill();
    }
    await claude.exit;
    assert.match(shop.ok('brief'), /ended with no handoff\. It stopped in mid-turn[^]*by cursor[^]*rows is undefined/);
  });

  it('is said to have met a limit', async () => {
    model.play(...steps, { tokens: 0, error: 429 });
    await start(CLAUDE).exit;
    assert.match(shop.ok('brief'), /ended with no handoff\. A usage limit stopped it/);
  });
});
