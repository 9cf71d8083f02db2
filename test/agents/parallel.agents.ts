import assert from 'node:assert/strict';
import { entries, repoWithFeatures } from '../support/features';
import { texts } from '../support/project';
import { addWorktree } from '../support/worktrees';
import { trustAndReview } from './support/codex';
import { DRIVERS } from './support/drivers';
import { ScriptedModel } from './support/model';
import { agentEnvironment, runAgent } from './support/rig';
import { countIn } from './support/story';

describe('the real Claude Code and the real Codex, at once in two worktrees', () => {
  const models = { claude: new ScriptedModel(), codex: new ScriptedModel() };
  before(() => Promise.all(Object.values(models).map((model) => model.start())));
  after(() => {
    for (const model of Object.values(models)) model.stop();
  });

  it('take different features, hand off, and merge cleanly with both receipts', async () => {
    const list = entries().map((entry, index) => ({ ...entry, verify: `test -f feature-${index + 1}.js` }));
    const repo = repoWithFeatures(list);
    repo.env = { ...agentEnvironment(models.codex), ANTHROPIC_BASE_URL: models.claude.url };
    repo.ok('init', '--check', 'sh works.sh');
    repo.ok('note', '--next', 'Step for claude', '--next', 'Step for codex', '--next', 'Step for later');
    for (const agent of ['claude', 'codex']) repo.ok('connect', agent);
    await trustAndReview(repo.commit());
    const worktrees = { claude: addWorktree(repo, 'claude'), codex: addWorktree(repo, 'codex') };
    // The editor, or any command, connects new worktrees.
    repo.ok('status');

    const taken: Record<string, string> = {};
    const work = async (agent: keyof typeof models, other: keyof typeof models, command: string[]) => {
      const [model, driver, worktree] = [models[agent], DRIVERS[agent], worktrees[agent]];
      const steps = (id: string) => [
        driver.tool('next_feature', {}),
        // Neither goes on until the other has begun, so that both are live together.
        driver.shell(`echo 1 > feature-${id}.js; until ls ../${other}/feature-*.js; do sleep 0.1; done`),
        driver.tool('verify', { id }),
        driver.tool('decide', { title: `The way of ${agent}`, why: 'It fits' }),
        driver.tool('handoff', { done: [`Step for ${agent}`], next: [`After ${agent}`] }),
      ];
      model.direct((request) => {
        const call = steps((taken[agent] ??= /Next feature: (\d)/.exec(request)?.[1] ?? '0'))[
          model.requests.length - 1
        ];
        return call ? { tokens: 20_000, call } : { tokens: 20_000, text: 'Done.' };
      });
      await runAgent(worktree, command, 'Carry on');
      assert.equal(countIn(model.requests[0], '# Brief: '), 1);
      assert.match(model.requests[1] ?? '', new RegExp(`as the list has it:\\W+n> ${taken[agent]}: `));
      assert.match(model.requests.at(-1) ?? '', /Verified: feature[^]*Committed 4 files/);
    };
    await Promise.all([
      work('claude', 'codex', ['claude', '-p', '--allowedTools', 'Bash']),
      work('codex', 'claude', ['codex', 'exec', '-s', 'workspace-write']),
    ]);
    assert.deepEqual(Object.values(taken).sort(), ['1', '2']);
    assert.match(
      models.claude.requests.join() + models.codex.requests.join(),
      /in another worktree, on branch \w+\) holds feature 1/,
    );

    for (const branch of Object.keys(worktrees)) repo.git('merge', '--no-edit', branch);
    const { features, progress, decisions, violations } = repo.json('status');
    assert.deepEqual(texts(progress.next), ['After claude', 'After codex', 'Step for later']);
    assert.deepEqual([decisions.items.length, violations, features.next], [2, [], '3']);
    assert.deepEqual(
      features.items.map(({ receipt }) => receipt?.outcome),
      ['passed', 'passed', undefined, undefined, undefined],
    );
  });

  it('Claude Code gets the brief in a worktree that nothing has touched since git made it', async () => {
    const repo = repoWithFeatures();
    repo.env = agentEnvironment(models.claude);
    repo.ok('connect', 'claude');
    models.claude.play({ tokens: 20_000, text: 'Done.' });
    await runAgent(addWorktree(repo.commit(), 'later'), ['claude', '-p'], 'Carry on');
    assert.equal(countIn(models.claude.requests[0], '# Brief: later'), 1);
  });
});
