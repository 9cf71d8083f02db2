import assert from 'node:assert/strict';
import { hookEntries } from '../../src/adapters/claude-code/connector';
import { hasGitBash } from '../../src/adapters/claude-code/shell';
import { withEntries, withoutEntries } from '../../src/adapters/common/settings/json-entries';
import { hook } from '../support/hooks';
import { folderWith, repoWith, TestProject } from '../support/project';
import { scratchEnvironment, writeFiles } from '../support/scratch';
import { ClaudeTranscript } from '../support/transcripts';

const OPUS = 'claude-opus-5-6';
const LOCAL = '.claude/settings.local.json';
const NOTICE = /good point to hand this session off/;

const sized = (autoCompactWindow: number | string) => ({ autoCompactWindow });
const forModel = (size: number | string, model = OPUS) => ({ modelSettings: { [model]: sized(size) } });
const atPercent = (percent: string) => ({ env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: percent } });
const firstSession = (project: TestProject) => project.json('context').sessions[0];

function windowWith({ model = OPUS, user = {}, local = {} }) {
  const project = folderWith({ [LOCAL]: JSON.stringify(local) });
  const env = (project.env = scratchEnvironment());
  writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify(user) });
  new ClaudeTranscript(project.dir, env).reply(20_000, 'Done.', model);
  return firstSession(project).window;
}

describe('Claude Code’s window', () => {
  // Each is what Claude Code 2.1.358 showed in `/context`, or where it compacted.
  const cases: [string, Parameters<typeof windowWith>[0], number][] = [
    ['is the model’s own setting first', { local: { ...sized(250_000), ...forModel(150_000) } }, 150_000],
    ['is a nearer file’s general setting before that', { user: forModel(150_000), local: sized(250_000) }, 250_000],
    ['is the default again with "auto"', { user: sized(250_000), local: forModel('auto') }, 400_000],
    ['is not another model’s', { user: forModel(150_000), local: forModel(300_000, 'claude-opus-5') }, 150_000],
    ['passes over a setting that is too small', { user: sized(250_000), local: sized(50_000) }, 250_000],
    ['may be set for an alias', { user: forModel(150_000, 'opus') }, 150_000],
    ['may be set for an unknown model', { model: 'GLM-4.6[1m]', user: forModel(150_000, 'glm-4.6') }, 150_000],
    ['is a percentage of 200k, less one reply', { model: 'claude-sonnet-4-6', user: atPercent('50') }, 90_000],
    ['is a percentage of 1M, not of the default 400k', { user: atPercent('50') }, 490_000],
    ['is a percentage of a size that is set', { user: atPercent('50'), local: sized(400_000) }, 190_000],
    ['is not raised by a percentage', { model: 'claude-sonnet-4-6', user: atPercent('99') }, 200_000],
    [
      'has no percentage on a model that waits until full',
      { model: 'claude-sonnet-4-5', user: atPercent('50') },
      200_000,
    ],
  ];
  for (const [name, setup, size] of cases) it(name, () => assert.equal(windowWith(setup), size));

  it('follows the model’s setting under any of its spellings', () => {
    const spellings = {
      [`${OPUS}[1m]`]: OPUS,
      [OPUS]: `${OPUS}-20261001[1m]`,
      'claude-sonnet-4-20250514': 'claude-sonnet-4-0',
      'us.anthropic.claude-sonnet-4-5-20250929-v1:0': 'claude-sonnet-4-5',
      'claude-haiku-4-5@20251001': 'claude-haiku-4-5',
    };
    for (const [model, key] of Object.entries(spellings)) {
      assert.equal(windowWith({ model, user: forModel(150_000, key) }), 150_000, model);
    }
  });

  it('follows the main checkout’s local settings in a subfolder and a worktree, and so does the hook', () => {
    const repo = repoWith({ 'api/README.md': '' });
    repo.git('worktree', 'add', '-q', '.claude/worktrees/x');
    for (const folder of ['api', '.claude/worktrees/x']) {
      const place = new TestProject(repo.write({ [LOCAL]: '{}' }).path(folder));
      const session = new ClaudeTranscript(place.write({ [LOCAL]: JSON.stringify(sized(300_000)) }).dir).reply(110_000);
      assert.equal(hook(place, session), '');
      repo.write({ [LOCAL]: JSON.stringify(sized(150_000)) });
      assert.match(hook(place, session), NOTICE);
    }
  });

  it('is what /context reported only until a setting for it changes', () => {
    const project = folderWith().wrote(10, { [LOCAL]: JSON.stringify(sized(300_000)) });
    const contextUsage = { model: OPUS, total_tokens: 110_000, raw_max_tokens: 250_000 };
    new ClaudeTranscript(project.dir).at(5).reply(110_000).record({ type: 'system', contextUsage });
    assert.equal(firstSession(project.write({ '.claude/settings.json': '{"permissions": {}}' })).window, 250_000);
    assert.equal(firstSession(project.write({ [LOCAL]: JSON.stringify(forModel(150_000)) })).percent, 73);
  });
});

describe('a Claude Code session in a folder that CLAUDE_CODE_PROJECT_DIR_NAME has named', () => {
  it('is listed for its own project and gets the notice, although only the agent has the variable', () => {
    const repo = repoWith();
    repo.env = scratchEnvironment();
    const agents = { ...repo.env, CLAUDE_CODE_PROJECT_DIR_NAME: 'work' };
    new ClaudeTranscript(folderWith().dir, agents).reply(20_000);
    const session = new ClaudeTranscript(repo.dir, agents).reply(250_000);
    assert.deepEqual(
      repo.json('context').sessions.map(({ id }) => id),
      [session.id],
    );
    assert.match(hook(repo, session), NOTICE);
  });
});

describe('Claude Code on Windows', () => {
  it('has Git Bash only where Git for Windows is', () => {
    const has = (PATH: string, ...files: string[]) => hasGitBash({ PATH }, (file) => files.includes(file));
    assert.ok(has('', 'C:\\Program Files\\Git\\cmd\\git.exe', 'C:\\Program Files\\Git\\bin\\bash.exe'));
    assert.ok(has('C:\\Windows;"D:\\my git\\cmd"', 'D:\\my git\\cmd\\git.exe', 'D:\\my git\\bin\\bash.exe'));
    assert.ok(!has('D:\\MinGit\\cmd', 'D:\\MinGit\\cmd\\git.exe'));
    assert.ok(!has('C:\\Windows\\System32', 'C:\\Windows\\System32\\bash.exe'));
  });

  it('gets hooks for PowerShell in place of those for Git Bash, and either kind can be removed', () => {
    const [forBash, forPowerShell] = [hookEntries(false, false), hookEntries(false, true)];
    const first = withEntries(LOCAL, '{}\n', forBash);
    const { text } = withEntries(LOCAL, first.text, forPowerShell);
    const [{ hooks }, ...others] = JSON.parse(text).hooks.Stop;
    assert.match(hooks[0].command, /^& '.*baton\.cmd' hook --agent claude-code$/);
    assert.deepEqual([hooks[0].shell, others], ['powershell', []]);
    assert.equal(withoutEntries(LOCAL, text, forBash, first.added), '{}\n');
  });

  it('gets the same hooks as everyone else in a file that a team shares', () =>
    assert.equal(JSON.stringify(hookEntries(true, true)), JSON.stringify(hookEntries(true, false))));
});

describe('a terminal of Claude Code’s editor extension, which has only CLAUDECODE', () => {
  it('lets a person connect, answer and approve, in their own language', () => {
    const repo = repoWith();
    const { id } = repo.json('ask', 'May I delete the old orders?');
    assert.equal(repo.baton('action', 'run', '--key', 'deploy', '--needs-approval', '--', 'true').status, 3);
    const commands = [
      ['connect', 'claude'],
      ['answer', id, 'Yes'],
      ['action', 'approve', 'deploy'],
    ];
    const attempt = (env: object) => {
      repo.env = { ...scratchEnvironment(), LANG: 'zh_CN.UTF-8', CLAUDECODE: '1', ...env };
      return commands
        .map((args) => repo.baton(...args))
        .map(({ status, stdout }) => [status, /\p{Script=Han}/u.test(stdout)]);
    };
    assert.deepEqual(
      attempt({ CLAUDE_CODE_SESSION_ID: 'a' }),
      commands.map(() => [3, false]),
    );
    assert.deepEqual(
      attempt({}),
      commands.map(() => [0, true]),
    );
  });
});
