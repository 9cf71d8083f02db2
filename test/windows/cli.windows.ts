// The command line on Windows' build of Node. `npm run test:windows` runs this file.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { version } from '../../package.json';
import { codexHeadless } from '../../src/adapters/codex/headless';
import { batchLauncher } from '../../src/base/launchers';
import type { Turn } from '../../src/run/engines/engine';
import { runProgram } from '../../src/run/engines/program';
import { enterScratchEnvironment } from '../support/scratch';
import { ClaudeTranscript } from '../support/transcripts';
import { windowsProject } from './project';

enterScratchEnvironment();

/** Wine's cmd.exe is a rewrite. It expands variables again in what `%*` gives, and pairs quotes in its own way. */
const itWithRealCmd = process.env.BATON_TEST_WINE ? it.skip : it;

function featureList(...commands: (string | undefined)[]) {
  const features = commands.map((verify, index) => ({ description: `Feature ${index + 1}`, passes: false, verify }));
  return { 'feature_list.json': `${JSON.stringify(features, null, 2)}\n` };
}

describe('the everyday commands', () => {
  for (const folder of ['my project', '我的 项目']) {
    it(`take a task from init to a handoff in “${folder}”`, async () => {
      const project = windowsProject({ ...featureList('node test.js'), 'test.js': 'console.log("通过")' }, folder);
      await project.ok('init', '--check', 'node test.js');
      await project.ok('note', '--goal', 'Page the orders', '--next', '修复空页面');
      await project.ok('decide', 'Use a cursor', '--why', '订单会不断到来');
      await project.ok('check');
      await project.ok('verify', '1');
      await project.ok('handoff', '--done', '修复空页面', '--next', '导出 CSV');

      assert.equal(JSON.parse(project.read('feature_list.json'))[0].passes, true);
      assert.match(project.read('DECISIONS.md'), /订单会不断到来/);
      assert.match(await project.ok('status'), /导出 CSV/);
      const brief = await project.ok('brief');
      for (const text of [folder, 'node test.js', 'Use a cursor', '导出 CSV']) assert.ok(brief.includes(text), brief);
    });
  }

  it('do not tell the agent to run init.sh without bash', async () => {
    const project = windowsProject({ 'PROGRESS.md': '## Next\n\n1. Page the orders\n', 'init.sh': 'npm ci\n' });
    const brief = await project.ok('brief');
    assert.match(brief, /Page the orders/);
    assert.doesNotMatch(brief, /init\.sh/);
  });

  it('keep CRLF line endings', async () => {
    const list = featureList('node --version')['feature_list.json'].replaceAll('\n', '\r\n');
    const project = windowsProject({
      'PROGRESS.md': '## Next\r\n\r\n- Page the orders\r\n',
      'feature_list.json': list,
    });
    await project.ok('note', '--next', 'Export as CSV');
    await project.ok('verify', '1');
    assert.match(project.read('PROGRESS.md'), /Export as CSV\r\n/);
    assert.doesNotMatch(project.read('PROGRESS.md'), /(?<!\r)\n/);
    assert.equal(project.read('feature_list.json'), list.replace('false', 'true'));
  });

  it('lose none of the notes that are written at the same time', async () => {
    const project = windowsProject({ 'PROGRESS.md': '## Next\n\n- Page the orders\n' });
    const steps = Array.from({ length: 8 }, (_, index) => `Migrate table ${index}`);
    await Promise.all(steps.map((step) => project.ok('note', '--next', step)));
    assert.deepEqual(
      project
        .read('PROGRESS.md')
        .match(/Migrate table \d/g)
        ?.sort(),
      steps,
    );
  });

  it('say that a snapshot needs git', async () => {
    const { status, stderr } = await windowsProject().baton('snapshot');
    assert.equal(status, 1);
    assert.match(stderr, /\bgit\b/i);
  });
});

describe('verify', () => {
  it('refuses a command that cannot fail in cmd.exe, and reports one that fails', async () => {
    const commands = ['node bad.js || exit /b 0', 'exit /b 0', 'rem todo', 'node bad.js | more', 'node bad.js'];
    const project = windowsProject({ ...featureList(...commands), 'bad.js': 'process.exit(3)' });
    const { receipts } = JSON.parse((await project.baton('verify', '--all', '--json')).stdout);
    assert.deepEqual(
      receipts.map(({ outcome }) => outcome),
      ['refused', 'refused', 'refused', 'refused', 'failed'],
    );
  });

  it('runs a batch file that is named with forward slashes', async () => {
    const project = windowsProject({ ...featureList('./tools/test'), 'tools/test.cmd': '@echo ok> result\r\n' });
    await project.ok('verify', '1');
    assert.ok(project.has('result'));
  });

  it('returns after a timeout, although the command never ends', async () => {
    // Wine's taskkill cannot end a tree, so the script exits once its file is removed.
    const hang = 'setInterval(() => require("fs").existsSync(__filename) || process.exit(), 50)';
    const project = windowsProject({ ...featureList('node hang.js'), 'hang.js': hang });
    const { status, stdout } = await project.baton('verify', '1', '--timeout', '2s');
    rmSync(path.join(project.dir, 'hang.js'));
    assert.equal(status, 1);
    assert.match(stdout, /timed out/i);
  });
});

describe('arguments', () => {
  const special = ['a', '中', ...' "\'\\^&|<>()!;,=*'.split('')];
  const WORDS = [
    ...['', '!PATH!', 'C:\\my files\\', '" & echo injected & "', 'Bash(npm test && echo *)'],
    JSON.stringify({ args: ['/c', 'C:\\R&D\\baton.cmd'] }),
    ...special.flatMap((first) => special.map((second) => first + second)),
  ];
  const WITH_PERCENT = ['%PATH%', '%PATH:a=b%', '100%', '%%'];

  /** `save.cmd` passes its arguments on as the batch files that npm installs do. */
  function savingProject() {
    const project = windowsProject({
      ...featureList(undefined),
      'save.js': 'require("fs").writeFileSync("args.json", JSON.stringify(process.argv.slice(2)))',
      'save.cmd': '@node "%~dp0save.js" %*\r\n',
    });
    return { ...project, saved: () => JSON.parse(project.read('args.json')) };
  }

  for (const command of [
    ['action', 'run', '--key', 'deploy', '--'],
    ['verify', '1', '--'],
  ]) {
    describe(`of baton ${command.join(' ')}`, () => {
      const arriveUnchanged = (program: string[], words: string[]) => async () => {
        const project = savingProject();
        await project.ok(...command, ...program, ...words);
        assert.deepEqual(project.saved(), words);
      };

      it('reach a program unchanged', arriveUnchanged(['node', 'save.js'], [...WORDS, ...WITH_PERCENT]));
      it('pass through a batch file unchanged', arriveUnchanged(['./save'], WORDS));
      itWithRealCmd(
        'keep their percent signs beside quotes and in a batch file',
        arriveUnchanged(['./save'], [...WITH_PERCENT, ...special.map((mark) => `${mark}%PATH%${mark}`)]),
      );

      it('are refused with a line break, and the command can be given again', async () => {
        const project = savingProject();
        const { status, stderr } = await project.baton(...command, './save', 'one\ntwo');
        assert.deepEqual([status, project.has('args.json')], [2, false]);
        assert.match(stderr, /line break/);
        await project.ok(...command, './save', 'one');
        assert.deepEqual(project.saved(), ['one']);
      });
    });
  }

  // A whole run needs git, so these start only its agent.
  describe('of an agent that npm installed', () => {
    async function startAgent(words: string[]) {
      const project = savingProject();
      process.env.PATH = project.dir;
      const run = { plan: { root: project.dir }, track: () => undefined };
      const turn = { run, prompt: '', env: project.env, signal: new AbortController().signal, onEvent: assert.ifError };
      const agent = { ...codexHeadless, program: 'save', argumentsOf: () => words };
      await runProgram(agent, turn as unknown as Turn);
      return project.saved();
    }

    it('pass through its batch file unchanged', async () => assert.deepEqual(await startAgent(WORDS), WORDS));
    it('are refused with a line break', () => assert.rejects(startAgent(['one\ntwo']), /line break/));
  });
});

describe('an action', () => {
  it('runs once for its key', async () => {
    const project = windowsProject({ 'deploy.cmd': '@echo deployed>> log\r\n' });
    const deploy = () => project.ok('action', 'run', '--key', 'deploy', '--', 'deploy');
    await deploy();
    await deploy();
    assert.equal(project.read('log'), 'deployed\r\n');
  });

  it('is not recorded if its program is missing, or is a file that Windows would only open', async () => {
    const project = windowsProject({ 'deploy.sh': 'echo deployed\n' });
    for (const program of ['missing', './deploy.sh']) {
      assert.equal((await project.baton('action', 'run', '--key', 'deploy', '--', program)).status, 1);
    }
    assert.deepEqual(JSON.parse(await project.ok('action', 'list', '--json')).actions, []);
  });
});

describe('baton.cmd, in a home with a space and Chinese in its name', () => {
  const project = windowsProject({ 'PROGRESS.md': '## Next\n\n- 修复空页面\n' }, '我的 项目');
  const launcher = path.join(project.env.BATON_HOME, 'bin', 'baton.cmd');

  before(() => project.ok('connect', 'claude', '--yes'));

  it('passes on the output and the exit code', async () => {
    assert.equal((await project.run(launcher, ['--version'])).stdout.trim(), version);
    assert.equal((await project.run(launcher, ['--no-such-option'])).status, 2);
  });

  it('falls back on the next runtime, then on the PATH, and says when there is none', async () => {
    const gone = { file: 'C:\\gone (x86)\\node.exe', kind: 'node', stamp: '' } as const;
    const editor = { file: process.execPath, kind: 'electron', stamp: '' } as const;
    const other = path.join(launcher, '../other.cmd');
    writeFileSync(path.join(launcher, '../show.js'), 'console.log(String(process.env.ELECTRON_RUN_AS_NODE))');
    const launch = (PATH: string, ...runtimes: Parameters<typeof batchLauncher>[0]) => {
      writeFileSync(other, `@set "PATH=${PATH}"\r\n${batchLauncher(runtimes, 'show.js')}`);
      return project.run(other, []);
    };
    assert.equal((await launch('C:\\nowhere', gone, editor)).stdout.trim(), '1');
    assert.equal((await launch(path.dirname(process.execPath), gone)).stdout.trim(), 'undefined');
    const { status, stderr } = await launch('C:\\nowhere', gone);
    assert.equal(status, 1);
    assert.match(stderr, /^baton: Node 20\.10 or later was not found/);
  });

  it('answers hooks with the brief, then with nothing, then with a notice at the threshold', async () => {
    const session = new ClaudeTranscript(project.dir, project.env);
    const hook = async (event: string) => {
      const call = { session_id: session.id, transcript_path: session.file, cwd: project.dir, hook_event_name: event };
      const { status, stdout, stderr } = await project.run(launcher, ['hook'], JSON.stringify(call));
      assert.deepEqual([status, stderr], [0, '']);
      return stdout;
    };
    assert.match(await hook('SessionStart'), /修复空页面/);
    session.prompt('Add refunds').reply(20_000);
    assert.equal(await hook('PostToolUse'), '');
    session.reply(250_000);
    assert.match(await hook('PostToolUse'), /`handoff` tool/);
    assert.match(await project.ok('context', '--json'), /\b250000\b/);
  });

  it('serves MCP from the entry that Connect wrote', async () => {
    const server = JSON.parse(project.read('.mcp.json')).mcpServers.baton;
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ ...server, cwd: project.dir, env: project.env }));
    try {
      assert.match(JSON.stringify(await client.callTool({ name: 'brief', arguments: {} })), /修复空页面/);
    } finally {
      await client.close();
    }
  });

  it('is called through PowerShell by Claude Code, which has no Git Bash here', () => {
    const [{ hooks }] = JSON.parse(project.read('.claude/settings.local.json')).hooks.Stop;
    assert.deepEqual(hooks, [
      { type: 'command', command: `& '${launcher}' hook --agent claude-code`, shell: 'powershell' },
    ]);
  });

  it('is found healthy by doctor', () => project.ok('doctor'));
});
