import assert from 'node:assert/strict';
import { editList, entries, repoWithFeatures } from '../support/features';
import { hook } from '../support/hooks';
import { useMcp } from '../support/mcp';
import { folderWith, repoWith, type TestProject } from '../support/project';
import { ClaudeTranscript } from '../support/transcripts';

const CHINESE = /\p{Script=Han}/u;

function withEnv(project: TestProject, env: NodeJS.ProcessEnv) {
  project.env = { ...project.env, ...env };
  return project;
}

const inChinese = (project: TestProject) => withEnv(project, { BATON_LANG: 'zh-cn' });

describe('the language of the command line', () => {
  const mcp = useMcp();

  it('follows BATON_LANG, else the locale', () => {
    const [english, simplified, traditional] = [/Everyday commands/, /命令/, /選項/];
    for (const [env, expected] of [
      [{}, english],
      [{ LANG: 'zh_CN.UTF-8' }, simplified],
      [{ LANG: 'zh_TW.UTF-8' }, traditional],
      [{ LANG: 'zh_HK.UTF-8' }, traditional],
      [{ LANG: 'zha_CN.UTF-8' }, english],
      [{ LANG: 'zh_CN.UTF-8', LC_ALL: 'C' }, english],
      [{ LANG: 'zh_CN.UTF-8', BATON_LANG: 'en' }, english],
      [{ BATON_LANG: 'zh-TW' }, traditional],
      [{ BATON_LANG: 'zh' }, /选项/],
      [{ LANG: 'zh_CN.UTF-8', CLAUDE_CODE_CHILD_SESSION: '1' }, english],
    ] as const) {
      assert.match(withEnv(folderWith(), env).ok('--help'), expected, JSON.stringify(env));
    }
  });

  it('has an overview of at most 50 lines of 80 columns, with the everyday commands first', () => {
    const help = folderWith().ok('--help');
    assert.ok(help.split('\n').length <= 50);
    assert.deepEqual(help.match(/^.{81,}/gm), null);
    assert.match(help, /Everyday commands:\n {2}init +\w[^]*\n {2}handoff +\w[^]*\nMaintenance:\n.*archive/);
    assert.ok(inChinese(folderWith()).ok('--help').split('\n').length <= 50);
  });

  it('is used for each kind of usage error', () => {
    const project = inChinese(folderWith());
    for (const [words, named] of Object.entries({
      stauts: /stauts[^]*status/,
      'status --jsno': /--jsno[^]*--json/,
      ask: /text/,
      'note --next': /--next/,
      checkpoint: /--message/,
      'restore --undo --continue': /--continue.*--undo/,
      'status now': /0.*1/,
      'init --lang fr': /fr.*zh-cn|--lang.*fr/,
      'prune --older-than soon': /soon/,
    })) {
      const { status, stderr } = project.baton(...words.split(' '));
      assert.equal(status, 2, words);
      assert.match(stderr, named);
      assert.doesNotMatch(stderr, /error|usage|invalid/i);
    }
  });

  it('translates what another process recorded, and keeps the user’s words', () => {
    const repo = repoWithFeatures(entries({ description: 'it was killed' }), {
      '.baton/config.json': '{"check": "sleep 60", "checkTimeoutMinutes": 0.01}',
    });
    assert.match(repo.baton('check').stdout, /timed out/);
    editList(repo, (list) => list.shift());
    repo.ok('snapshot', '-m', 'Before a check');
    const status = inChinese(repo).ok('status');
    assert.match(status, /超时/);
    assert.match(status, /“it was killed”.*删除/);
    assert.match(repo.ok('snapshots'), /Before a check[^]*检查/);
  });

  it('stays Chinese where a long title is cut', () => {
    const title = '用户可以在登录页面输入手机号和验证码完成登录'.repeat(3);
    const repo = inChinese(repoWithFeatures(entries({ description: title })));
    editList(repo, (list) => (list[0].description = `${title}并退出`));
    assert.match(repo.ok('status'), /：功能 1.*用户可以.*…/);
  });

  it('leaves JSON, commits, the journal and text for agents in English', async () => {
    const repo = inChinese(repoWith());
    assert.match(repo.ok('init', '--lang', 'en', '--check', 'false'), CHINESE);
    assert.match(repo.write({ 'a.js': '' }).ok('handoff', '--next', 'Page the orders'), CHINESE);
    const { call } = await mcp(repo);
    for (const text of [
      repo.ok('status', '--json'),
      repo.ok('snapshots', '--json'),
      repo.ok('brief'),
      repo.git('log'),
      repo.read('PROGRESS.md'),
      repo.read('.git/baton/journal.jsonl'),
      hook(repo, new ClaudeTranscript(repo.dir).prompt('Go'), 'SessionStart', { source: 'startup' }),
      await call('note', { done: ['7'] }),
    ]) {
      assert.doesNotMatch(text, /\p{Script=Han}|\[object/u);
      assert.notEqual(text, '');
    }
  });

  it('is also spoken on the quick paths, and by the copy that agents and terminals run', () => {
    const repo = inChinese(repoWith());
    repo.ok('connect', 'claude');
    for (const command of ['context', 'recall cache', 'status', '-C nowhere brief']) {
      assert.match(repo.shell(`"$BATON_HOME/bin/baton" ${command} 2>&1; true`), CHINESE, command);
    }
  });
});
