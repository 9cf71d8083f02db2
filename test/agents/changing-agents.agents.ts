import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually, repoWith, type TestProject } from '../support/project';
import { COPILOT_DRIVER, copilotEnvironment, promptCopilot } from './support/copilot-cli';
import { DRIVERS, inTranscript } from './support/drivers';
import { ScriptedModel, type Reply } from './support/model';
import { runAgent } from './support/rig';

const REQUEST = 'Page the orders by cursor';
const TOLD_CLAUDE = 'Do not change the response shape';
const TOLD_CODEX = 'Make the cursor opaque';
const SAID = new RegExp([REQUEST, TOLD_CLAUDE, TOLD_CODEX].join('|'), 'g');
const CLAUDE = ['claude', '--allowedTools', 'Bash', '-p'];
const CODEX = ['codex', 'exec', '-s', 'workspace-write'];

describe('a task that goes from one real agent to the next, with no handoff', () => {
  const model = new ScriptedModel();
  let shop: TestProject;
  before(() => model.start());
  after(() => model.stop());

  const run = (agent: keyof typeof DRIVERS, command: string): Reply => ({
    tokens: 20_000,
    call: DRIVERS[agent].shell(command),
  });

  /** The agent writes a file with a command that then fails, and is killed while it waits for the next reply. */
  async function killInMidTurn(agent: keyof typeof DRIVERS, [program = '', ...args]: string[], file: string) {
    model.play(run(agent, `echo 1 > ${file}; echo wrote ${file} | tr a-z A-Z; exit 1`), { tokens: 0, hangs: true });
    const child = spawn(program, args, { cwd: shop.dir, env: shop.env, stdio: 'ignore', detached: true });
    const exit = once(child, 'exit');
    try {
      await eventually(() => assert.equal(model.requests.length, 2), 60_000);
      // An agent may write a step to its transcript only after it has sent the next request.
      await eventually(() => shop.shell(inTranscript(`WROTE ${file.toUpperCase()}`)));
    } finally {
      process.kill(-(child.pid ?? assert.fail()), 'SIGKILL');
    }
    await exit;
  }

  const firstRequest = () => model.requests[0] ?? '';

  async function goOnInCopilot(...steps: Reply[]) {
    model.play(...steps, { tokens: 20_000, text: 'On it.' });
    await promptCopilot(shop, 'Carry on');
  }

  it('keeps the request and every correction, from Claude Code through Codex to Copilot CLI', async () => {
    shop = repoWith();
    shop.env = copilotEnvironment(model);
    shop.ok('connect', 'copilot');
    model.play({ tokens: 20_000, text: 'I will rename the rows to items.' });
    await runAgent(shop, CLAUDE, REQUEST);
    await killInMidTurn('claude', [...CLAUDE, '--continue', TOLD_CLAUDE], 'list.js');

    // Codex gets no task but the brief, which Resume gives as the first prompt.
    model.play(run('codex', 'echo 1 > page.js'), { tokens: 21_000, text: 'The cursor is the last id.' });
    await runAgent(shop, [...CODEX, shop.ok('brief')]);
    assert.deepEqual(firstRequest().match(SAID), [REQUEST, TOLD_CLAUDE]);
    await goOnInCopilot();
    assert.deepEqual(firstRequest().match(SAID), [REQUEST, TOLD_CLAUDE]);

    await killInMidTurn('codex', [...CODEX, 'resume', '--last', TOLD_CODEX], 'cursor.js');
    await goOnInCopilot({ tokens: 20_000, call: COPILOT_DRIVER.shell('echo 1 > next.js') });
    assert.deepEqual(firstRequest().match(SAID), [TOLD_CODEX, REQUEST, TOLD_CLAUDE]);
    assert.match(firstRequest(), /\(Codex, .*no handoff.*Last failing command.*WROTE CURSOR\.JS/);

    // The agent after that one gets them too, also once the first agent's work is committed.
    assert.deepEqual(shop.ok('brief').match(SAID), [REQUEST, TOLD_CLAUDE, TOLD_CODEX]);
    shop.git('add', 'list.js');
    shop.git('commit', '-qm', 'List the orders');
    assert.deepEqual(shop.ok('brief').match(SAID), [REQUEST, TOLD_CLAUDE, TOLD_CODEX]);
  });
});
