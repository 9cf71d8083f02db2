import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, renameSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { copilotCli } from '../../src/adapters/copilot-cli/agent';
import { todoEvents } from '../../src/adapters/copilot-cli/todos';
import { readConversation } from '../../src/context/conversation';
import { readDigest } from '../../src/context/digest';
import { readSession, SessionFinder } from '../../src/context/session-finder';
import { CHECKOUT, CLI, folderWith, repoWith, type TestProject } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';

const HOOKS_FILE = '.github/hooks/baton.json';

/** A recorded session in `project`, as if it had just happened. `until` is a text in the last record to keep. */
function recorded(project: TestProject, name: 'resumed' | 'interactive', until = '') {
  const text = readFileSync(path.join(CHECKOUT, 'test/fixtures/transcripts/copilot-cli', `${name}.jsonl`), 'utf8');
  const lines = text
    .replaceAll('/project', JSON.stringify(project.dir).slice(1, -1))
    .replace(/"timestamp":"[^"]*"/g, `"timestamp":"${new Date().toISOString()}"`)
    .split(/(?<=\n)/);
  const id: string = JSON.parse(lines[0] ?? '').data.sessionId;
  const home = (project.env.COPILOT_HOME ??= scratchFolder('copilot'));
  const folder = path.join(home, 'session-state', id);
  const kept = until ? lines.slice(0, lines.findIndex((line) => line.includes(until)) + 1) : lines;
  writeFiles(folder, { 'events.jsonl': kept.join('') });
  return { id, home, folder, file: path.join(folder, 'events.jsonl') };
}

async function read(name: 'resumed' | 'interactive', until?: string) {
  const project = folderWith();
  const { file } = recorded(project, name, until);
  const session = (await readSession(file)) ?? assert.fail();
  return { file, session, digest: await readDigest(session, project.dir) };
}

describe('Copilot CLI’s meter', () => {
  it('shows the main conversation’s last count, against the size at which it compacts', async () => {
    const { session } = await read('resumed', '"Sub done."');
    assert.deepEqual(
      [session.agent, session.title, session.tokens, session.window, session.percent, session.busy],
      ['copilot-cli', 'Page the orders', 20_000, 100_000, 20, true],
    );
    const { tokens, busy } = (await read('resumed', 'session.shutdown')).session;
    assert.deepEqual([tokens, busy], [23_000, false]);
  });

  it('keeps its count while it compacts in the background, and then shows its estimate', async () => {
    const during = (await read('resumed', '"inputTokens":82000')).session;
    const after = (await read('resumed', 'compaction_complete')).session;
    assert.deepEqual([during.percent, after.tokens, after.estimated, after.window], [82, 12_546, true, 100_000]);
  });

  it('learns the window from an automatic compaction, and not from /compact', async () => {
    const seenIn = async (name: 'resumed' | 'interactive') => {
      const { file } = recorded(folderWith(), name);
      const { shown } = await copilotCli.sessions.transcript.read(file, ({ reading }) => [reading.autoCompaction]);
      return shown.at(-1)?.tokens;
    };
    assert.deepEqual([await seenIn('resumed'), await seenIn('interactive')], [81_067, undefined]);
  });

  it('says why it has no count, for a version that records none', () => {
    const project = folderWith();
    const text = readFileSync(recorded(project, 'resumed', '"Done."').file, 'utf8');
    project.write({ 'copy.jsonl': text.replace(/.*session\.usage_record.*\n/g, '') });
    assert.match(project.ok('context', '--transcript', 'copy.jsonl'), /unknown, because Copilot CLI has recorded no/);
  });

  it('finds a session whose first prompt comes late, follows a rewind, and omits other projects', async () => {
    const project = folderWith({}, 'Ann’s: shop');
    const { home, folder, file } = recorded(project, 'interactive');
    recorded(Object.assign(folderWith(), { env: project.env }), 'resumed');
    renameSync(file, project.path('later'));
    writeFiles(folder, { 'workspace.yaml': `cwd: '${project.dir}'\n` });
    utimesSync(folder, 1, 1);
    const finder = new SessionFinder(project.dir);
    const tokens = async () => (await finder.sessions({ homes: { 'copilot-cli': home } })).map((one) => one.tokens);
    assert.deepEqual(await tokens(), []);
    renameSync(project.path('later'), file);
    assert.deepEqual(await tokens(), [16_000]);
    recorded(project, 'interactive', '"Noted."');
    assert.deepEqual(await tokens(), [21_000]);
  });

  it('refuses the transcript that Copilot Chat writes in the same format', async () => {
    const data = { sessionId: 'a', producer: 'copilot-agent', vscodeVersion: '1.114.0', context: { cwd: '/project' } };
    const project = folderWith({ 'a.jsonl': `${JSON.stringify({ type: 'session.start', data })}\n` });
    assert.equal(await copilotCli.sessions.identify(project.path('a.jsonl')), undefined);
  });
});

describe('Copilot CLI’s conversation', () => {
  it('has what the user typed, also in mid-turn or in a dialog, and not what a hook said', async () => {
    const { session, digest } = await read('interactive');
    assert.deepEqual(digest.requests, [
      'Note it',
      'Do not note that',
      'Look at env',
      'Steer me',
      'Ask',
      'pg (asked: Which db?)',
      'Plan refunds',
    ]);
    const { passages } = await readConversation(session);
    assert.doesNotMatch(JSON.stringify(passages), /linter|CTX-/);
    assert.equal(passages.find(({ kind }) => kind === 'summary')?.text, 'A summary.');
  });

  it('has edits, a subagent’s included, open tasks, and commands that ended in the background', async () => {
    const { digest } = await read('resumed', 'session.shutdown');
    assert.deepEqual(
      [digest.requests, digest.edits.map(({ file }) => file), digest.openTasks, digest.lastWords, digest.ending],
      [['Page the orders'], ['a.js', 'sub.js'], ['Page orders', 'Add refunds'], 'Done.', 'finished'],
    );
    assert.deepEqual(
      digest.commands.map(({ text, failed }) => [text, failed]),
      [
        ['echo oops; exit 3', true],
        ['sleep 3; exit 2', true],
      ],
    );
  });

  it('follows the task list’s usual SQL, and forgets the list after any other change', () => {
    const insert = "INSERT INTO todos (id, title, description) VALUES ('a', 'Fix Ann''s (old); page', 'x');";
    assert.deepEqual(todoEvents(`${insert} UPDATE todos SET status = 'done' WHERE id IN ('a', 'b'); SELECT 1`), [
      { kind: 'task', id: 'a', text: "Fix Ann's (old); page", status: undefined },
      { kind: 'task', id: 'a', text: undefined, status: 'done' },
      { kind: 'task', id: 'b', text: undefined, status: 'done' },
    ]);
    assert.deepEqual(todoEvents("UPDATE todos SET status = 'done'"), [{ kind: 'tasks', tasks: [] }]);
  });

  it('shows plan mode', async () => {
    const isPlanning = (until: string) =>
      copilotCli.sessions.isPlanning?.(recorded(folderWith(), 'interactive', until).file);
    assert.deepEqual(await Promise.all(['"Ok."', '"A plan."', ''].map(async (until) => isPlanning(until))), [
      false,
      true,
      false,
    ]);
  });

  it('is quoted once its process is gone, or a usage limit has stopped it', () => {
    const repo = repoWith().write({ 'a.js': '' });
    const { folder, file } = recorded(repo, 'resumed', '"kind":"edit"');
    writeFiles(folder, { [`inuse.${process.pid}.lock`]: '' });
    assert.match(repo.ok('brief'), /Still working in this folder: another session \(Copilot CLI\)/);
    const { pid } = spawnSync('git', ['--version']);
    renameSync(path.join(folder, `inuse.${process.pid}.lock`), path.join(folder, `inuse.${pid}.lock`));
    assert.match(repo.ok('brief'), /\(Copilot CLI, .*stopped in mid-turn[^]*Page the orders[^]*exit 3.*oops/);
    const error = { type: 'session.error', data: { errorType: 'rate_limit', message: 'Slow down' } };
    writeFiles(folder, { 'events.jsonl': `${readFileSync(file, 'utf8')}${JSON.stringify(error)}\n` });
    assert.match(repo.ok('brief'), /A usage limit stopped it/);
  });
});

describe('Copilot CLI’s hook calls', () => {
  /** The answer to a hook that `connector` wrote. */
  function answer(repo: TestProject, connector: string, input: object, env = {}) {
    const common = { hook_event_name: 'SessionStart', session_id: 'c1', timestamp: new Date(), cwd: repo.dir };
    const { stdout } = spawnSync(process.execPath, [CLI, 'hook', '--agent', connector], {
      cwd: repo.dir,
      env: { ...repo.env, ...env },
      input: JSON.stringify({ ...common, ...input }),
      encoding: 'utf8',
    });
    return JSON.parse(stdout || '{}');
  }
  const fired = (repo: TestProject) => repo.json('doctor').agents.map((agent) => agent.fired);

  it('are answered from Claude Code’s settings, until Copilot is connected itself', () => {
    const repo = repoWith();
    const env = { COPILOT_PROJECT_DIR: repo.dir };
    repo.ok('connect', 'claude');
    assert.match(answer(repo, 'claude-code', {}, env).additionalContext, /^# Brief/);
    repo.ok('connect', 'copilot');
    assert.deepEqual(answer(repo, 'claude-code', {}, env), {});

    // Another agent may run the same hooks, even from Copilot’s shell.
    assert.deepEqual(Object.keys(answer(repo, 'copilot', {}, { COPILOT_CLI: '1' })), ['hookSpecificOutput']);
    assert.deepEqual(fired(repo), [false, false]);
  });

  it('give the notice to the session, and not to its subagent', () => {
    const repo = repoWith();
    const { id } = recorded(repo, 'resumed', '"inputTokens":70000');
    const tool = { hook_event_name: 'PostToolUse', session_id: id };
    assert.deepEqual(answer(repo, 'copilot', { ...tool, session_id: 's', agent_id: 's', parent_agent_id: id }), {});
    assert.match(answer(repo, 'copilot', tool).additionalContext, /good point to hand this session off/);
  });
});

describe('connecting Copilot', () => {
  it('shares the MCP server with Claude Code, whichever comes or goes first', () => {
    const servers = '{ "mcpServers": { "db": { "command": "db" } } }\n';
    const repo = repoWith({ '.mcp.json': servers });
    for (const [first, second] of [
      ['claude', 'copilot'],
      ['copilot', 'claude'],
    ] as const) {
      for (const [gone, kept] of [
        [first, second],
        [second, first],
      ] as const) {
        repo.ok('connect', first);
        repo.ok('connect', second);
        repo.ok('disconnect', gone);
        assert.equal(JSON.parse(repo.read('.mcp.json')).mcpServers.baton.timeout, 3_600_000);
        repo.ok('disconnect', kept);
        assert.deepEqual([repo.read('.mcp.json'), repo.git('status', '--porcelain', '--ignored')], [servers, '']);
      }
    }
  });

  it('adds commands for every platform, and no path, to a hook file that git sees', () => {
    const hooks = '{\n  "hooks": {\n    "Stop": [{ "type": "command", "bash": "make lint" }]\n  }\n}\n';
    const repo = repoWith({ [HOOKS_FILE]: hooks });
    repo.ok('connect', 'copilot');
    const [own, { bash, powershell }] = JSON.parse(repo.read(HOOKS_FILE)).hooks.Stop;
    assert.equal(own.bash, 'make lint');
    assert.match(bash, /^sh -c .*"\$BATON_HOME\/bin\/baton" hook --agent copilot/);
    assert.match(powershell, /^\$b = \$env:BATON_HOME.* hook --agent copilot/);
    repo.write({ '.github/copilot/settings.json': '{"disableAllHooks": true}' });
    assert.match(repo.baton('doctor').stdout, /"disableAllHooks", so Copilot CLI runs no hook/);
    repo.ok('disconnect', 'copilot');
    assert.equal(repo.read(HOOKS_FILE), hooks);
  });
});
