import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import path from 'node:path';
import { claudeConnector, hookEntries } from '../../src/adapters/claude-code/connector';
import { posixHook, TOOL_SECONDS } from '../../src/adapters/common/settings/commands';
import { CHECKOUT, folderWith, repoWith, TestProject } from '../support/project';
import { scratchEnvironment } from '../support/scratch';

const checkout = new TestProject(CHECKOUT);
const jsonIn = (name: string) => JSON.parse(checkout.read(name));
const OPTED_IN = { '.baton/config.json': '{}\n' };
const enabled = (value: boolean) => JSON.stringify({ enabledPlugins: { 'baton@baton': value } });

function inOwnHome(project: TestProject) {
  return Object.assign(project, { env: scratchEnvironment() });
}

function runScript({ dir, env }: TestProject, script: string, input = '') {
  const options = { env: { ...env, CLAUDE_PROJECT_DIR: dir }, input, encoding: 'utf8' } as const;
  const { status, stdout, stderr, error } = spawnSync('sh', [checkout.path(`plugin/scripts/${script}`)], options);
  assert.deepEqual([status, stderr, error], [0, '', undefined]);
  return stdout;
}

describe('the plugin for Claude Code', () => {
  it('has the release’s version, and the events and the time limit that Connect uses', () => {
    assert.equal(jsonIn('plugin/.claude-plugin/plugin.json').version, jsonIn('package.json').version);
    assert.deepEqual(
      Object.keys(jsonIn('plugin/hooks/hooks.json').hooks),
      hookEntries(true).map(({ path }) => path[1]),
    );
    assert.equal(jsonIn('plugin/.mcp.json').mcpServers.baton.timeout, TOOL_SECONDS * 1000);
  });

  describe('its hook', () => {
    /** Whether a session that was started in this folder reaches the launcher. */
    function reaches(folder: string, env: NodeJS.ProcessEnv = {}) {
      const home = folderWith({ 'bin/baton': '#!/bin/sh\ncat >/dev/null; echo "$@"\n' }, 'my home');
      chmodSync(home.path('bin/baton'), 0o755);
      const session = new TestProject(folder);
      Object.assign(session.env, { BATON_HOME: home.dir, ...env });
      // More than a pipe holds, so that a hook that leaves it unread fails.
      const output = runScript(session, 'hook.sh', ' '.repeat(1_000_000));
      assert.match(output, /^(?:hook --agent claude-code\n)?$/);
      return output !== '';
    }

    it('calls Baton only inside a project that has opted in, and not in a run', () => {
      const repo = repoWith({ ...OPTED_IN, 'src/a.js': '', 'vendor/lib/.git/HEAD': '' }, 'my shop');
      assert.deepEqual(
        ['.', 'src', 'vendor/lib', '..', 'gone'].map((name) => reaches(repo.path(name))),
        [true, true, false, false, false],
      );
      assert.equal(reaches(repo.dir, { BATON_RUN: '1' }), false);
      assert.equal(reaches(folderWith(OPTED_IN).dir), true);
    });

    it('counts private mode as opting in', () => {
      const repo = repoWith({ 'PROGRESS.md': '## Next\n\n- Add refunds\n' });
      repo.ok('init', '--private');
      assert.equal(reaches(repo.dir), true);
    });

    it('leaves the call to each form of Baton’s hook in the settings, but not to another hook', () => {
      const withHook = (command: string) => {
        const settings = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
        return reaches(folderWith({ ...OPTED_IN, '.claude/settings.json': settings }).dir);
      };
      const { id } = claudeConnector;
      const own = [posixHook(id, true), posixHook(id, false, '/my home/bin/baton'), '/home/.baton/bin/baton hook'];
      assert.deepEqual(own.map(withHook), [false, false, false]);
      assert.equal(withHook('baton check'), true);
    });

    it('finds the main checkout’s hooks from a worktree, whose link may be relative', () => {
      const repo = inOwnHome(repoWith(OPTED_IN, 'my shop'));
      repo.ok('connect', 'claude');
      repo.git('worktree', 'add', '-q', '../other');
      const other = new TestProject(repo.path('../other'));
      assert.equal(reaches(other.dir), false);
      other.write({ '.git': 'gitdir: ../my shop/.git/worktrees/other\n' });
      assert.equal(reaches(other.dir), false);
    });
  });

  it('answers as a server without tools in a project that has not opted in', () => {
    const requests = [
      { id: 'a', method: 'server/discover' },
      { method: 'initialize', params: { protocolVersion: '2025-06-18' }, id: 0 },
      { method: 'notifications/initialized' },
      { id: 12, method: 'ping' },
    ];
    const input = requests.map((request) => `${JSON.stringify({ jsonrpc: '2.0', ...request })}\n`).join('');
    const answers = runScript(repoWith(), 'server.sh', input).trim().split('\n');
    assert.deepEqual(
      answers.map((line) => JSON.parse(line)).map(({ id, result, error }) => [id, result ?? error.code]),
      [
        ['a', -32601],
        [0, { protocolVersion: '2025-06-18', capabilities: {}, serverInfo: { name: 'baton', version: '0' } }],
        [12, {}],
      ],
    );
  });

  it('serves the tools if the user has declined the project’s own server', () => {
    const repo = inOwnHome(repoWith());
    const hasServer = () => repo.baton('plugin', 'has-server').status === 0;
    assert.equal(hasServer(), false);
    repo.ok('connect', 'copilot');
    assert.equal(hasServer(), true);
    repo.write({ '.claude/settings.local.json': '{"disabledMcpjsonServers": ["baton"]}' });
    assert.equal(hasServer(), false);
  });

  it('is reported by doctor, until the project disables it or is connected', () => {
    const repo = inOwnHome(repoWith());
    repo.write({ [path.relative(repo.dir, `${repo.env.CLAUDE_CONFIG_DIR}/settings.json`)]: enabled(true) });
    assert.match(repo.ok('doctor'), /plugin, which is silent here until you run `baton init`/);
    repo.ok('init', '--check', 'make test');
    const report = repo.ok('doctor');
    assert.match(
      report,
      /plugin, but its hooks have not fired yet[^]*shell for `make test`. Run `baton connect claude`/,
    );
    assert.doesNotMatch(report, /No agent is connected/);

    repo.ok('connect', 'claude');
    assert.doesNotMatch(repo.ok('doctor'), /plugin/);
    assert.match(repo.ok('disconnect', 'claude'), /plugin still.*`claude plugin disable baton@baton --scope local`/);

    repo.write({ '.claude/settings.local.json': enabled(false) });
    assert.match(repo.ok('doctor'), /^(?![^]*plugin)[^]*No agent is connected/);
  });
});
