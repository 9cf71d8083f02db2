import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { claudeConnector } from '../../src/adapters/claude-code/connector';
import { DEFAULT_FORMATTING } from '../../src/base/formatting';
import { entries, repoWithFeatures } from '../support/features';
import { hook, hookInput } from '../support/hooks';
import { CLI, folderWith, repoWith, TestProject } from '../support/project';
import { scratchFolder } from '../support/scratch';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const SETTINGS = '.claude/settings.local.json';
const OWN = {
  [SETTINGS]:
    '{\r\n\t// mine\r\n\t"permissions": { "allow": ["Bash(ls *)"] },\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{ "hooks": [{ "type": "command", "command": "say done" }] } // loud\r\n\t\t],\r\n\t\t"PreCompact": []\r\n\t}\r\n}',
  '.mcp.json': '\ufeff{"mcpServers":{"db":{"command":"db"}}}\n',
  '.codex/hooks.json': '{\n    "hooks": {}\n}\n',
  '.codex/config.toml': '# 我的\nmodel = "gpt-6.2-sol"\n\n[mcp_servers.db]\ncommand = "db"',
  '.baton/config.json': '{ "check": "npm test" }\n',
};

function withHome(repo: TestProject) {
  repo.env.BATON_HOME = scratchFolder("it's 我的 home");
  return repo;
}

/** Every file, with its bytes. */
const contents = (repo: TestProject) =>
  repo.shell('find . .git/info -path ./.git -prune -o -type d -print -o -type f -exec cksum {} + | sort');

function runHook(repo: TestProject, file: string, env: NodeJS.ProcessEnv) {
  const { command } = parseJsonc(repo.read(file)).hooks.SessionStart[0].hooks[0];
  const input = hookInput(repo, new ClaudeTranscript(repo.dir), 'SessionStart');
  return spawnSync(command, { shell: true, cwd: repo.dir, env, input, encoding: 'utf8' });
}

describe('connecting an agent @slow', () => {
  const projects = {
    'no settings': () => repoWith(),
    'committed settings': () => repoWith(OWN),
    'uncommitted settings': () => repoWith().write(OWN),
  };
  for (const [name, create] of Object.entries(projects)) {
    it(`to a project with ${name} can be repeated, commits no path, and is undone to the byte`, () => {
      const repo = withHome(create());
      const before = contents(repo);
      const connect = () => ['claude', 'codex'].map((agent) => repo.json('connect', agent).files.length);
      assert.deepEqual(connect(), [3, 2]);
      const connected = contents(repo);
      assert.deepEqual([connect(), contents(repo)], [[0, 0], connected]);

      repo.git('add', '-A');
      assert.doesNotMatch(repo.git('diff', '--cached'), /我的 home/);
      repo.git('reset', '-q');
      repo.ok('disconnect', 'claude');
      assert.equal(JSON.parse(repo.read('.baton/config.json')).handoffAt, 60);
      repo.ok('disconnect', 'codex');
      assert.equal(contents(repo), before);
    });
  }

  it('keeps the user’s entries beside its own, and what they add later', () => {
    const repo = repoWith().write(OWN);
    repo.ok('connect', 'claude');
    repo.ok('connect', 'codex');
    const { permissions, hooks } = parseJsonc(repo.read(SETTINGS));
    assert.deepEqual([permissions.allow, hooks.Stop.length], [['Bash(ls *)', 'mcp__baton'], 2]);
    assert.deepEqual(Object.keys(parseToml(repo.read('.codex/config.toml')).mcp_servers ?? {}), ['db', 'baton']);

    repo.write({
      [SETTINGS]: repo.read(SETTINGS).replace('"mcp__baton"', '"mcp__baton", "Bash(git *)"'),
      '.codex/config.toml': `${repo.read('.codex/config.toml')}\n[mcp_servers.baton.tools.note]\napproval_mode = "prompt"\n\n[tui]\ntheme = "dark"\n`,
      '.baton/config.json': '{ "handoffAt": 50 }',
    });
    repo.ok('disconnect', 'claude');
    repo.ok('disconnect', 'codex');
    assert.equal(repo.read(SETTINGS), OWN[SETTINGS].replace('"Bash(ls *)"', '"Bash(ls *)", "Bash(git *)"'));
    assert.equal(repo.read('.codex/config.toml'), `${OWN['.codex/config.toml']}\n\n[tui]\ntheme = "dark"\n`);
    assert.equal(repo.read('.baton/config.json'), '{ "handoffAt": 50 }');
  });

  for (const [agent, file] of Object.entries({ claude: SETTINGS, codex: '.codex/hooks.json' })) {
    it(`finds its hook in a group that the user has joined, and takes only that out, for ${agent}`, () => {
      const repo = withHome(repoWith());
      repo.ok('connect', agent);
      const settings = parseJsonc(repo.read(file));
      const mine = { type: 'command', command: 'say done' };
      settings.hooks.Stop[0].hooks.push(mine);
      settings.hooks.PostToolUse[0].hooks.unshift(mine);
      // As a second Connect by release 0.1.0 left it.
      settings.hooks.Stop.push(settings.hooks.PreCompact[0]);
      repo.write({ [file]: JSON.stringify(settings, null, 2) }).ok('connect', agent);
      assert.deepEqual(JSON.parse(repo.read(file)), settings);
      repo.ok('disconnect', agent);
      assert.deepEqual(JSON.parse(repo.read(file)), {
        hooks: { PostToolUse: [{ hooks: [mine] }], Stop: [{ hooks: [mine] }] },
      });
    });
  }

  it('removes its Codex server alone, however closely other tables follow', () => {
    const repo = repoWith();
    repo.ok('connect', 'codex');
    const mine = '# Mine\n[mcp_servers.mine]\ncommand = "q"\n';
    repo.write({ '.codex/config.toml': `${repo.read('.codex/config.toml')}[mcp_servers.baton.env]\nA = "1"\n${mine}` });
    assert.deepEqual(repo.json('connect', 'codex').files, []);
    repo.ok('disconnect', 'codex');
    assert.equal(repo.read('.codex/config.toml'), mine);
  });

  it('leaves any settings as they were, however they are laid out', () => {
    const [file] = claudeConnector.files;
    const words = fc
      .array(fc.constantFrom('a', 'mcp__baton', 'baton'), { maxLength: 2 })
      .map((list) => [...new Set(list)]);
    const some = (model: Record<string, fc.Arbitrary<unknown>>) => fc.record(model, { requiredKeys: [] });
    const settings = some({
      model: fc.string(),
      permissions: some({ allow: words, deny: words }),
      hooks: some({ Stop: fc.array(some({ matcher: fc.string() }), { maxLength: 2 }) }),
      enabledMcpjsonServers: words,
    });
    fc.assert(
      fc.property(settings, fc.constantFrom(0, 2, '\t'), fc.constantFrom('\n', '\r\n'), (value, indent, end) => {
        const old = `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', end);
        const { text, added } = file.add(old, { isPortable: false, formatting: DEFAULT_FORMATTING, earlier: [] });
        assert.equal(JSON.parse(text).hooks.PreCompact.length, 1);
        assert.equal(file.remove(text, added), old);
      }),
    );
  });

  it('shows what it will write and allow, and a dry run writes nothing', () => {
    const repo = withHome(repoWithFeatures(entries({ verify: 'sh works.sh\nrm x\u001b[2K' }), OWN));
    const before = contents(repo);
    const shown = repo.ok('connect', 'codex', '--dry-run');
    assert.match(shown, /\.codex\/hooks\.json: changed\n[^]*\+ +"SessionStart"/);
    assert.match(shown, /exactly these commands.*\n {2}npm test\n {2}sh works\.sh\\nrm x\\u\{1b\}\[2K\n/);
    assert.deepEqual([contents(repo), repo.shell('ls "$BATON_HOME"')], [before, '']);
    assert.match(repo.ok('connect', 'codex'), /Codex skips hooks, with no message, until you have reviewed them/);
  });

  it('pre-approves no shell command', () => {
    const repo = repoWith();
    repo.ok('connect', 'claude');
    assert.deepEqual(JSON.parse(repo.read(SETTINGS)).permissions, { allow: ['mcp__baton'] });
  });

  it('keeps working when the program that connected is gone, with no environment', () => {
    const repo = withHome(repoWith({}, 'my shop'));
    const dist = scratchFolder('old version');
    cpSync(path.dirname(CLI), dist, { recursive: true });
    repo.shell(`node "${dist}/cli.js" connect claude`);
    rmSync(dist, { recursive: true });
    assert.match(runHook(repo, SETTINGS, { PATH: process.env.PATH, HOME: scratchFolder() }).stdout, /# Brief: my shop/);
  });

  it('writes a shared hook that works here, and does nothing for a teammate without Baton', () => {
    const repo = withHome(repoWith(OWN));
    repo.ok('connect', 'codex');
    assert.match(runHook(repo, '.codex/hooks.json', repo.env).stdout, /# Brief/);
    const { status, stdout, stderr } = runHook(repo, '.codex/hooks.json', {
      PATH: process.env.PATH,
      HOME: scratchFolder(),
    });
    assert.deepEqual([status, stdout, stderr], [0, '', '']);
  });

  it('keeps one worktree’s paths out of commits when another disconnects', () => {
    const repo = repoWith({ '.baton/config.json': '{"handoffAt": 70}' });
    repo.git('worktree', 'add', '-q', '../other');
    const other = new TestProject(repo.path('../other'));
    for (const project of [repo, other]) project.ok('connect', 'claude');
    repo.ok('disconnect', 'claude');
    assert.deepEqual([other.has(SETTINGS), other.git('status', '--porcelain')], [true, '']);
  });

  it('commits no path of this machine, if git comes later or a branch lacks the rule that ignored the file', () => {
    const later = withHome(folderWith({ 'a.js': '' }));
    for (const agent of ['claude', 'cline', 'opencode']) later.ok('connect', agent);
    later.git('init', '-q');
    assert.match(later.ok('handoff', '--all', '--next', 'Go on'), /names a path of this machine/);
    const unignored = withHome(repoWith({ '.gitignore': '.mcp.json\n' }));
    unignored.ok('connect', 'claude');
    unignored.write({ '.gitignore': '' }).commit('Ignore nothing');
    for (const repo of [later, unignored]) {
      assert.doesNotMatch(repo.git('log', '--patch'), /bin.baton|BATON_HOME \|\|=/);
    }
  });

  it('leaves a GEMINI.md that it creates for git to see, since the user may add to it', () => {
    const repo = withHome(repoWith({ 'AGENTS.md': '<!-- baton:begin -->\nHand off.\n<!-- baton:end -->\n' }));
    repo.ok('connect', 'gemini');
    assert.match(repo.git('status', '--porcelain'), /^\?\? GEMINI\.md$/m);
  });

  it('works without git, and disconnects without its record', () => {
    const folder = withHome(folderWith());
    folder.ok('connect', 'codex');
    folder.shell('rm -r "$BATON_HOME/projects"');
    folder.ok('disconnect', 'codex');
    assert.equal(folder.has('.codex'), false);
  });

  const refused: [string, Record<string, string>, RegExp][] = [
    ['claude', { '.mcp.json': '{\n"mcpServers": {' }, /\.mcp\.json:2: Invalid JSON/],
    ['claude', { [SETTINGS]: '{"hooks": []}' }, /"hooks" must be a JSON object/],
    ['claude', { '.mcp.json': '{"mcpServers": {"baton": {"command": "other"}}}' }, /is not Baton’s/],
    ['codex', { '.codex/config.toml': 'model = ' }, /config\.toml:1: Invalid TOML/],
    ['codex', { '.codex/config.toml': 'mcp_servers = { db = { command = "db" } }\n' }, /is written inline/],
    ['cursor', {}, /Use claude, codex, copilot, gemini, opencode, kilo or cline/],
  ];
  for (const [agent, files, cause] of refused) {
    it(`writes nothing for ${agent} with ${JSON.stringify(files)}`, () => {
      const repo = repoWith(files);
      const before = contents(repo);
      const { status, stderr } = repo.baton('connect', agent);
      assert.match(stderr, cause);
      assert.deepEqual([status, contents(repo)], [2, before]);
    });
  }

  it('is not for an agent to do, since it allows commands', () => {
    const repo = repoWith();
    repo.env.CLAUDE_CODE_CHILD_SESSION = '1';
    assert.deepEqual([repo.baton('connect', 'claude').status, repo.has('.claude')], [3, false]);
  });
});

describe('the doctor @slow', () => {
  const fired = (repo: TestProject) => repo.json('doctor').agents.map((agent) => [agent.agent, agent.fired]);

  it('shows for each agent whether its hooks have fired since they were written', () => {
    const repo = repoWith();
    assert.match(repo.ok('doctor'), /No agent is connected/);
    repo.ok('connect', 'claude');
    repo.ok('connect', 'codex');
    hook(repo, new ClaudeTranscript(repo.dir), 'SessionStart');
    assert.deepEqual(fired(repo), [
      ['claude-code', true],
      ['codex', false],
    ]);
    assert.match(repo.ok('doctor'), /Codex is connected, but its hooks have not fired yet\. Codex skips hooks/);
    hook(repo, new CodexRollout(repo.dir));
    repo.ok('disconnect', 'claude');
    repo.ok('connect', 'claude');
    assert.deepEqual(fired(repo), [
      ['claude-code', false],
      ['codex', true],
    ]);
  });

  it('names what has gone missing, and commands that are not allowed', () => {
    const repo = withHome(repoWith());
    repo.ok('connect', 'claude');
    repo
      .write({ '.baton/config.json': '{"check": "make test"}', '.claude/settings.json': '{"disableAllHooks": true}' })
      .shell('rm .mcp.json "$BATON_HOME/cli/commands.js"');
    const { status, stdout } = repo.baton('doctor');
    assert.match(
      stdout,
      /missing from \.mcp\.json[^]*disableAllHooks[^]*bin\/baton is missing or broken[^]*to its shell for `make test`/,
    );
    assert.equal(status, 1);
  });
});
