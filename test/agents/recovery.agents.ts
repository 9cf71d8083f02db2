import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually, repoWith, type TestProject } from '../support/project';
import { DRIVERS, inTranscript } from './support/drivers';
import { ScriptedModel } from './support/model';
import { agentEnvironment, runAgent } from './support/rig';

const REQUEST = 'Page the orders by cursor';
const CLAUDE = ['claude', '--allowedTools', 'Bash', '-p'];
const CODEX = ['codex', 'exec', '-s', 'workspace-write'];

describe('a real agent that dies in mid-task, with no hook', () => {
  const model = new ScriptedModel();
  let shop: TestProject;
  before(() => model.start());
  after(() => model.stop());
  beforeEach(() => {
    shop = repoWith({ 'test.js': "throw new TypeError('rows is undefined');\n" });
    shop.env = agentEnvironment(model);
  });

  const steps = (agent: keyof typeof DRIVERS) =>
    ['echo 1 > list.js', 'node test.js'].map((command) => ({ tokens: 20_000, call: DRIVERS[agent].shell(command) }));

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
    model.play(...steps('claude'), { tokens: 0, hangs: true });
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

  it('reaches a fresh Claude Code after Codex is killed', async () => {
    model.play(...steps('codex'), { tokens: 0, hangs: true });
    const codex = start(CODEX);
    await untilHanging().finally(codex.kill);
    await codex.exit;
    shop.ok('connect', 'claude');
    model.play({ tokens: 20_000, text: 'On it.' });
    await runAgent(shop, CLAUDE, 'Carry on');
    assert.match(model.requests[0] ?? '', /\(Codex, .*no handoff.*by cursor.*node test\.js.*rows is undefined/);
  });

  it('is said to have met a limit', async () => {
    model.play(...steps('claude'), { tokens: 0, error: 429 });
    await start(CLAUDE).exit;
    assert.match(shop.ok('brief'), /ended with no handoff\. A usage limit stopped it/);
  });
});
