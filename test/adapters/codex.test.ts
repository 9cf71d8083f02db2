import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { eventsOf } from '../../src/adapters/codex/conversation';
import { sessions } from '../../src/adapters/codex/sessions';
import { DAY_MS } from '../../src/base/duration';
import { readDigest } from '../../src/context/digest';
import { hook } from '../support/hooks';
import { repoWith, type TestProject } from '../support/project';
import { scratchEnvironment, writeFiles } from '../support/scratch';
import { CodexRollout } from '../support/transcripts';

const CONFIG = '.codex/config.toml';
const limit = (tokens: number) => `model_auto_compact_token_limit = ${tokens}\n`;
const trust = ({ dir }: TestProject, level = 'trusted') => `[projects.'${dir}']\ntrust_level = "${level}"\n`;

function ownRepo(files = {}) {
  const repo = repoWith(files);
  const env = (repo.env = scratchEnvironment());
  const configure = (text: string) => writeFiles(env.CODEX_HOME, { 'config.toml': text });
  return { repo, env, configure };
}

describe('Codex’s limit for compaction', () => {
  it('is the window where it is lower, from the nearest trusted file', () => {
    const { repo, env, configure } = ownRepo({ [CONFIG]: limit(120_000), [`api/${CONFIG}`]: limit(100_000) });
    repo.git('worktree', 'add', '-q', '../linked');
    const windowIn = (folder: string, config: string) => {
      configure(config);
      const { file } = new CodexRollout(repo.path(folder), env).reply(20_000);
      return repo.json('context', '--transcript', file).sessions[0].window;
    };
    const cases: [string, string, number][] = [
      ['', limit(140_000), 140_000],
      ['', limit(900_000), 258_400],
      ['', `# ${limit(140_000)}[profiles.small]\n${limit(140_000)}`, 258_400],
      ['', `${limit(140_000)}[damaged`, 258_400],
      ['', limit(140_000) + trust(repo, 'untrusted'), 140_000],
      ['', limit(140_000) + trust(repo), 120_000],
      ['api/src', trust(repo), 100_000],
      ['../linked', trust(repo), 120_000],
    ];
    for (const [folder, config, size] of cases) assert.equal(windowIn(folder, config), size, config);
  });

  it('moves the hook’s notice as soon as it is set', () => {
    const { repo, env, configure } = ownRepo();
    const rollout = new CodexRollout(repo.dir, env).reply(95_000);
    assert.equal(hook(repo, rollout), '');
    configure(limit(140_000));
    assert.match(hook(repo, rollout), /good point to hand this session off/);
    assert.match(repo.ok('context'), /65%.*set by Codex’s model_auto_compact_token_limit/s);
  });
});

describe('a Codex session whose prompt was edited', () => {
  it('is one session in the meter, the report and the brief', () => {
    const { repo, env } = ownRepo();
    const original = new CodexRollout(repo.dir, env, new Date(Date.now() - DAY_MS)).prompt('Page the orders');
    const history_base = { thread_id: original.id, end_byte_offset: statSync(original.file).size };
    original.prompt('Use an offset').edit('orders.js').reply(30_000);
    const reverted = new CodexRollout(repo.dir, env, new Date(), original.id, { history_base });
    reverted.prompt('Use a cursor').edit('orders.js').reply(20_000);
    repo.write({ 'orders.js': '' });

    assert.deepEqual(
      repo.json('context').sessions.map(({ transcript }) => transcript),
      [reverted.file],
    );
    assert.equal(repo.json('report').sessions.length, 1);
    assert.deepEqual(
      repo
        .ok('brief')
        .match(/From the transcript|Page the orders|Use an? \w+/g)
        ?.sort(),
      ['From the transcript', 'Page the orders', 'Use a cursor'],
    );
  });
});

describe('Codex’s subagents', () => {
  it('count with their own edits, nested or started days later, and without those that they inherited', async () => {
    const { repo, env } = ownRepo();
    const subagent = (daysAgo: number, header = {}) => {
      const day = new Date(Date.now() - daysAgo * DAY_MS);
      return new CodexRollout(repo.dir, env, day, undefined, { thread_source: 'subagent', ...header });
    };
    const parent = new CodexRollout(repo.dir, env, new Date(Date.now() - 9 * DAY_MS)).prompt('Split the work');
    writeFileSync(
      parent.file,
      readFileSync(parent.file, 'utf8').replace(
        /"timestamp":"[^"]+"/,
        `"timestamp":${JSON.stringify(new Date(Date.now() - 9 * DAY_MS))}`,
      ),
    );
    const child = subagent(5, { parent_thread_id: parent.id, subagent_history_start_ordinal: 3 });
    child.edit('inherited.js').edit('child.js');
    const source = { subagent: { thread_spawn: { parent_thread_id: child.id } } };
    const nested = subagent(0, { source }).edit('nested.js');
    subagent(0, { parent_thread_id: 'another' }).edit('stranger.js');

    assert.deepEqual(await sessions.listSubagents?.(parent.file), [child.file, nested.file]);
    const [session, ...others] = repo.json('context').sessions;
    const { edits } = await readDigest(session, repo.dir);
    assert.deepEqual([edits.map(({ file }) => file).sort(), others], [['child.js', 'nested.js'], []]);
  });
});

describe('a Codex turn that failed', () => {
  it('has hit a limit if the quota ran out, but not if the model was at capacity', () => {
    const failure = (codex_error_info: string, message: string) =>
      eventsOf(
        { type: 'event_msg', payload: { type: 'task_complete', error: { codex_error_info, message } } },
        new Map(),
      );
    assert.deepEqual(failure('server_overloaded', 'Selected model is at capacity.'), [
      { kind: 'error', isLimit: false },
    ]);
    assert.deepEqual(failure('usage_limit_exceeded', 'Upgrade your plan.'), [{ kind: 'error', isLimit: true }]);
  });
});
