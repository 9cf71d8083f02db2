import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Editor } from '../../src/adapters/agent';
import { cline } from '../../src/adapters/cline/agent';
import { hookScript } from '../../src/adapters/cline/connector';
import { eventsOf } from '../../src/adapters/cline/conversation';
import { windows } from '../../src/adapters/cline/window';
import { emptyReading } from '../../src/adapters/reading';
import { readDigest } from '../../src/context/digest';
import { readSession } from '../../src/context/session-finder';
import { rawHook } from '../support/hooks';
import { CHECKOUT, folderWith, repoWith, type TestProject } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';
import { ClaudeTranscript } from '../support/transcripts';

const FIXTURES = path.join(CHECKOUT, 'test', 'fixtures', 'transcripts');
/** Recorded from Cline 3.0.76. */
const TOOLS = '1798775484505_0bu1d';
const COMPACTED = '1798775602680_jrwo6';
const PLAN_THEN_ERROR = '1798775604656_evasl';
const YOLO = '1798775606144_9z5bc';
const TEAM = '1798775851082_igv01';
const STEERED = '1798775860004_na46d';

const NOTICE = /good point to hand this session off/;
const { sessions } = cline;
const recorded = (id: string, suffix = '.messages.json') => path.join(FIXTURES, 'cline', id, id + suffix);

/** Gives the project a Cline folder of its own, and returns its data folder. */
function dataFolderOf(project: TestProject) {
  return path.join((project.env.CLINE_DIR ??= scratchFolder('cline')), 'data');
}

/** Stores a recorded session as if it had run in the project. `changes` are for its manifest. */
function store(project: TestProject, id: string, changes = {}, folder = path.join(dataFolderOf(project), 'sessions')) {
  const source = path.dirname(recorded(id));
  for (const name of readdirSync(source)) {
    const content = JSON.parse(readFileSync(path.join(source, name), 'utf8'));
    const changed = name === `${id}.json` ? { ...content, cwd: project.dir, ...changes } : content;
    writeFiles(folder, { [`${id}/${name}`]: JSON.stringify(changed, null, 2) });
  }
}

function providerWith(contextWindow: number, model = 'm') {
  const settings = { apiKey: 'secret-key', model, contextWindow };
  return { 'settings/providers.json': JSON.stringify({ providers: { ollama: { settings } } }) };
}

async function digestOf(id: string) {
  return readDigest((await readSession(recorded(id))) ?? assert.fail(), path.resolve('/home/dev/shop'));
}

/** The recorded sessions exceed the smallest window that Baton assumes, or have a model that has more. */
const ASSUMED = 180_000;

describe('Cline’s sessions', () => {
  it('own the handoff that is run in Cline’s shell, beside a more recent session of another agent', () => {
    const repo = repoWith();
    store(repo, TOOLS, { status: 'running' });
    new ClaudeTranscript(repo.dir).reply(20_000).age(-1);
    repo.env.CLINE_CONNECTOR_CLI_LAUNCH = '1';
    assert.equal(repo.batonInNewProcess('handoff', '--next', 'Go on').status, 0);
    assert.match(repo.git('log', '-1'), /Cline session handed off/);
  });

  it('lists this project’s, with the last reply’s tokens and a window that is marked as assumed', () => {
    const project = folderWith();
    store(project, TOOLS);
    store(project, YOLO, { cwd: scratchFolder() });
    const [session, ...others] = project.json('context').sessions;
    assert.deepEqual(
      [session.agent, session.id, session.title, session.model, session.tokens, session.window, session.busy, others],
      ['cline', TOOLS, 'Add refunds', 'm', 9500, ASSUMED, false, []],
    );
    assert.equal(session.windowSource, 'assumed');
  });

  for (const [variable, below] of Object.entries({ CLINE_DATA_DIR: 'sessions', CLINE_SESSION_DATA_DIR: '' })) {
    it(`follows ${variable}`, () => {
      const [project, folder] = [folderWith(), scratchFolder()];
      project.env[variable] = folder;
      store(project, TOOLS, {}, path.join(folder, below));
      assert.equal(project.json('context').sessions[0].id, TOOLS);
    });
  }

  it('reads either of a session’s files, and a renamed copy', async () => {
    const copy = path.join(scratchFolder(), 'copy.json');
    copyFileSync(recorded(TEAM), copy);
    for (const file of [recorded(TEAM), recorded(TEAM, '.json'), copy]) {
      const session = await readSession(file);
      // The model reported 9,000 tokens of input, 30,000 read from its cache, and 200 written to it.
      assert.deepEqual([session?.id, session?.tokens], [TEAM, 39_200]);
    }
  });

  it('refuses other agents’ files, and takes no subagent for a session', async () => {
    for (const agent of ['claude', 'codex', 'gemini']) {
      for (const name of readdirSync(path.join(FIXTURES, agent))) {
        assert.equal(await sessions.identify(path.join(FIXTURES, agent, name)), undefined, name);
      }
    }
    assert.equal(await sessions.identify(recorded(COMPACTED, '.compaction.json')), undefined);
    for (const id of [TOOLS, TEAM]) {
      const files = (await sessions.listSubagents?.(recorded(id))) ?? [];
      assert.deepEqual(await Promise.all(files.map((file) => sessions.identify(file))), ['subagent']);
    }
  });

  it('keeps its reading while the transcript is half written', async () => {
    const [file, text] = [path.join(scratchFolder(), 'a.messages.json'), readFileSync(recorded(TOOLS), 'utf8')];
    const follower = sessions.transcript.follow(file);
    for (const content of [text, text.slice(0, 1000)]) {
      writeFileSync(file, content);
      assert.equal((await follower.update(statSync(file))).tokens, 9500);
    }
  });

  it('knows plan mode, and that a session has ended', async () => {
    const planning = [PLAN_THEN_ERROR, TOOLS].map(async (id) => sessions.isPlanning?.(recorded(id)));
    assert.deepEqual(await Promise.all(planning), [true, false]);
    const project = folderWith();
    for (const id of [TOOLS, STEERED]) store(project, id);
    const states = [TOOLS, STEERED].map((id) => sessions.processOf?.(path.dirname(dataFolderOf(project)), id));
    assert.deepEqual(states, ['gone', 'unknown']);
  });
});

describe('Cline’s window', () => {
  const models = (m: object) => ({ 'settings/models.json': JSON.stringify({ providers: { x: { models: { m } } } }) });
  const selected = {
    actModeClineModelId: 'm',
    actModeClineModelInfo: { contextWindow: 400_000, maxInputTokens: 272_000 },
  };
  const cases: [string, Record<string, string>, number][] = [
    [
      'is 90% of the provider’s contextWindow',
      { ...providerWith(200_000), ...models({ maxInputTokens: 1e6 }) },
      180_000,
    ],
    ['is not taken from another model', providerWith(200_000, 'other'), ASSUMED],
    ['is 81% of a model’s window, if it has no input limit', models({ contextWindow: 200_000 }), 162_000],
    ['comes from the model that the extension has selected', { 'globalState.json': JSON.stringify(selected) }, 244_800],
    ['is assumed if the settings are damaged', { 'settings/providers.json': '{"providers": [' }, ASSUMED],
  ];
  for (const [title, files, window] of cases) {
    it(title, () => {
      const project = folderWith();
      store(project, TOOLS);
      writeFiles(dataFolderOf(project), files);
      const printed = project.ok('context', '--json');
      assert.equal(JSON.parse(printed).sessions[0].window, window);
      assert.doesNotMatch(printed, /secret-key/);
    });
  }

  it('is assumed to be the smallest usual one of the model’s family', () => {
    const smallest = (model: string) => windows({ ...emptyReading(), model }, scratchFolder())[0]?.size;
    assert.deepEqual(['m', 'claude-sonnet-4-6'].map(smallest), [115_200, 180_000]);
  });

  it('is learned from an automatic compaction, and never from /compact', async () => {
    const [automatic, manual] = await Promise.all([COMPACTED, STEERED].map((id) => readSession(recorded(id))));
    assert.deepEqual([automatic?.windowSource, automatic?.tokens], ['observed', 9500]);
    // The last reply before it had 37,000 tokens, and a short result followed.
    assert.ok(automatic?.window && automatic.window > 37_000 && automatic.window < 37_100);
    assert.deepEqual([manual?.window, manual?.tokens], [ASSUMED, 33_200]);
  });
});

describe('Cline’s conversation', () => {
  it('has the edits, a subagent’s too, and each command’s result', async () => {
    const { requests, edits, failure, lastWords, ending } = await digestOf(TOOLS);
    assert.deepEqual(
      [requests, edits.map(({ file }) => file), failure?.command, lastWords, ending],
      [['Add refunds'], ['a.js', 'nope.js', 'b.js'], 'echo oops; exit 3', 'Done.', 'finished'],
    );
    assert.match(failure?.output ?? '', /oops/);
    assert.equal((await digestOf(TEAM)).edits[0]?.file, 'c.js');
  });

  it('has a correction typed in mid-turn, and takes no hook’s text for a prompt', async () => {
    assert.deepEqual((await digestOf(STEERED)).requests, ['Do not change the shape', 'Add a test']);
    const { shown } = await sessions.transcript.read(recorded(STEERED), (step) => step.passages());
    assert.equal(
      shown.map(({ kind }) => kind).join(' '),
      'user call result user call result agent user agent summary user agent',
    );
  });

  it('has no edit that failed', () => {
    const result = { type: 'tool_result', tool_use_id: '1', name: 'editor', content: '{"success":false}' };
    assert.deepEqual(eventsOf({ role: 'user', content: [result] }, new Map([['1', { path: 'a.js' }]])), []);
  });

  it('ends with the model’s error, or with the submission of yolo mode', async () => {
    const [failed, yolo] = await Promise.all([PLAN_THEN_ERROR, YOLO].map(digestOf));
    assert.deepEqual([failed?.ending, failed?.lastWords], ['error', null]);
    assert.deepEqual([yolo?.requests, yolo?.ending, yolo?.lastWords], [['Just do it'], 'finished', 'All is done now.']);
  });
});

describe('Cline’s hooks', () => {
  const contextIn = (printed: string): string => (printed ? JSON.parse(printed).contextModification : '');

  it('hold the brief and the notice for the lead’s tool, not a teammate’s or a subagent’s', () => {
    const repo = repoWith({ 'PROGRESS.md': '## Next\n\n- 退款\n' });
    store(repo, TEAM);
    writeFiles(dataFolderOf(repo), providerWith(60_000, 'claude-sonnet-4-6'));
    const call = (hookName: string, more: object) =>
      rawHook(repo, JSON.stringify({ hookName, taskId: 'conv_1', sessionContext: { rootSessionId: TEAM }, ...more }));
    assert.equal(call('agent_start', { agent_id: 'lead' }), '');
    assert.equal(call('tool_result', { agent_id: 'child', parent_agent_id: 'lead' }), '');
    assert.equal(call('tool_result', { agent_id: 'mate', tool_result: { id: 'call_0e52c2d036f94f5a' } }), '');
    const printed = call('tool_result', { agent_id: 'lead', tool_result: { id: 'call_8a8d082fcf7c416e' } });
    assert.match(printed, /^[ -~]+\n$/);
    assert.match(contextIn(printed), /# Brief: [^]*退款[^]*asking the user to start a new task/);
  });

  it('find the session of the extension, which does not name it', () => {
    const repo = repoWith();
    const running = { source: 'vscode', status: 'running' };
    store(repo, TOOLS, running);
    store(repo, PLAN_THEN_ERROR, { ...running, status: 'idle' });
    store(repo, YOLO, { ...running, cwd: scratchFolder() });
    store(repo, STEERED, { ...running, source: 'cli' });
    repo.write({ '.baton/config.json': '{ "contextWindow": 150000, "handoffAt": 6 }' });
    const input = JSON.stringify({ hookName: 'PostToolUse', taskId: 'conv_1', workspaceRoots: [scratchFolder()] });
    const told = contextIn(rawHook(repo, input));
    assert.match(told, NOTICE);
    assert.match(told, new RegExp(`--session ${TOOLS}`));
    assert.equal(rawHook(repo, input), '');
  });
});

describe('connecting Cline', () => {
  const written = (repo: TestProject) => {
    const { files, next } = repo.json('connect', 'cline');
    const names: string[] = files.map(({ file }: { file: string }) => file);
    return { hooks: names.filter((name) => name.includes('/hooks/')), next };
  };

  it('writes hooks for both the CLI and the extension, out of git’s sight, and Disconnect removes them', () => {
    const repo = repoWith();
    const { hooks } = written(repo);
    assert.deepEqual(
      hooks,
      ['PostToolUse', 'TaskStart', 'TaskResume', 'TaskComplete'].map((event) => `.clinerules/hooks/${event}`),
    );
    assert.doesNotMatch(repo.git('status', '--porcelain'), /cline/);
    const input = JSON.stringify({ hookName: 'PostToolUse', taskId: 'conv_1' });
    const { stdout } = spawnSync(repo.path(hooks[0] ?? ''), { cwd: repo.dir, env: repo.env, input, encoding: 'utf8' });
    assert.match(stdout, /^{"contextModification":"# Brief: /);
    repo.ok('disconnect', 'cline');
    assert.equal(repo.has('.clinerules'), false);
  });

  for (const own of ['.clinerules', '.clinerules/hooks/PostToolUse']) {
    it(`leaves the user’s ${own} alone, and uses the CLI’s other folder`, () => {
      const repo = repoWith({ [own]: 'Ours\n' });
      const { hooks, next } = written(repo);
      assert.equal(hooks[0], '.cline/hooks/PostToolUse.sh');
      assert.ok(next.includes(`only in Cline’s CLI. For its extension, disconnect, move ${own} away`));
      assert.doesNotMatch(repo.baton('doctor').stdout, /missing/);
      repo.ok('disconnect', 'cline');
      assert.deepEqual([repo.read(own), repo.git('status', '--porcelain', '--ignored')], ['Ours\n', '']);
    });
  }

  it('writes nothing if both places are taken', () => {
    const repo = repoWith({ '.clinerules': 'Ours\n', '.cline/hooks/TaskStart.sh': 'Ours\n' });
    const { status, stderr } = repo.baton('connect', 'cline');
    assert.deepEqual([status, repo.git('status', '--porcelain', '--ignored')], [2, '']);
    assert.match(stderr, /TaskStart\.sh.*not Baton’s/);
  });

  it('writes PowerShell on Windows, and no local path where git sees the file', () => {
    assert.match(hookScript(false, 'win32'), /^# Added by Baton.*\r\n& '.*baton\.cmd' hook --agent cline\r\n$/);
    for (const platform of ['win32', 'darwin'] as const) {
      assert.equal(hookScript(true, platform).includes(process.env.BATON_HOME ?? assert.fail()), false);
    }
  });
});

describe('Cline’s panel', () => {
  it('gets the brief unchanged', async () => {
    const brief = '# Brief: a+b & 100% 退款\n';
    const editor: Pick<Editor, 'openLink'> = { openLink: (...link) => Promise.resolve(link) };
    const [extension, route, query] = (await cline.panel?.open(editor as Editor, brief)) as string[];
    assert.deepEqual(
      [extension, route, new URLSearchParams(query).get('prompt')],
      ['saoudrizwan.claude-dev', '/task', brief],
    );
  });
});
