import assert from 'node:assert/strict';
import { statSync, symlinkSync } from 'node:fs';
import { folderWith, repoWith } from '../support/project';

describe('init', () => {
  it('writes the files with the detected check, and a second run changes nothing', () => {
    const repo = repoWith({ 'package.json': '{"scripts": {"test": "vitest"}}', 'pnpm-lock.yaml': '' });
    assert.deepEqual(repo.json('init').created, [
      'PROGRESS.md',
      'DECISIONS.md',
      'feature_list.json',
      'init.sh',
      '.baton/config.json',
      'AGENTS.md',
      'CLAUDE.md',
    ]);
    assert.deepEqual(JSON.parse(repo.read('.baton/config.json')), {
      check: 'pnpm test --reporter=default --reporter=junit --outputFile.junit=.baton/junit.xml',
      checkReport: '.baton/junit.xml',
    });
    assert.ok(statSync(repo.path('init.sh')).mode & 0o100);
    repo.commit().ok('init', '--lang', 'zh-cn', '--check', 'other');
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  for (const [language, heading, reason] of [
    ['en', 'Next Steps', 'Reason: '],
    ['zh-cn', '下一步', '原因：'],
    ['zh-tw', '下一步', '原因：'],
  ] as const) {
    it(`writes ${language} files that hold no item and take new ones in that language`, () => {
      const project = folderWith();
      project.ok('init', '--lang', language);
      const { progress, decisions, features, problems } = project.json('status');
      assert.deepEqual(
        [
          progress.goal,
          progress.done,
          progress.doing,
          progress.next,
          progress.issues,
          progress.outline,
          decisions.items,
          features.total,
          problems,
        ],
        [null, [], [], [], [], [], [], 0, []],
      );
      project.ok('note', '--next', 'A');
      project.ok('decide', 'B', '--why', 'C');
      assert.ok(project.read('PROGRESS.md').endsWith(`## ${heading}\n\n1. A\n`));
      assert.ok(project.read('DECISIONS.md').endsWith(`B\n\n- ${reason}C\n`));
    });
  }

  it('adds to instruction files and the config without touching what they say', () => {
    const files = {
      'AGENTS.md': '# Mine\r\nTabs.',
      'CLAUDE.md': 'Be brief.\n',
      '.baton/config.json': '{\n\t"handoffAt": 50 // early\n}\n',
    };
    const repo = repoWith(files);
    repo.ok('init', '--check', 'make');
    assert.match(
      repo.read('AGENTS.md'),
      /^# Mine\r\nTabs\.\r\n\r\n<!-- baton:begin -->\r\n[^]*<!-- baton:end -->\r\n$/,
    );
    assert.equal(repo.read('CLAUDE.md'), 'Be brief.\n\n@AGENTS.md\n');
    assert.equal(repo.read('.baton/config.json'), '{\n\t"handoffAt": 50, // early\n\t"check": "make"\n}\n');
  });

  it('adds no import where CLAUDE.md is a link to AGENTS.md', () => {
    const repo = repoWith({ 'AGENTS.md': '# Mine\n' });
    symlinkSync('AGENTS.md', repo.path('CLAUDE.md'));
    repo.ok('init');
    assert.doesNotMatch(repo.read('AGENTS.md'), /@AGENTS/);
  });

  it('imports AGENTS.md into an existing GEMINI.md, unless that would bring it twice', () => {
    const after = (files: Record<string, string>) => {
      const folder = folderWith(files);
      folder.ok('init');
      return folder.read('GEMINI.md');
    };
    const setting = { '.gemini/settings.json': '{"context": {"fileName": ["AGENTS.md"]}}' };
    assert.equal(after({ 'GEMINI.md': 'Tabs.\n' }), 'Tabs.\n\n@AGENTS.md\n');
    assert.equal(after({ 'GEMINI.md': '@CLAUDE.md\n' }), '@CLAUDE.md\n');
    assert.equal(after({ 'GEMINI.md': 'Tabs.\n', ...setting }), 'Tabs.\n');
  });

  it('uses state files that exist under other names, even damaged ones', () => {
    const repo = repoWith({ 'docs/progress.md': '# Notes\n', 'feature-list.json': '[{' });
    assert.deepEqual(repo.json('init').created.slice(0, 2), ['DECISIONS.md', 'init.sh']);
    assert.match(repo.read('AGENTS.md'), /`docs\/progress\.md`[^]*`feature-list\.json`/);
  });

  it('writes nothing through a link that leads out of the project', () => {
    const repo = repoWith().write({ '../outside': 'mine' });
    symlinkSync('../outside', repo.path('AGENTS.md'));
    assert.deepEqual([repo.baton('init').status, repo.read('../outside'), repo.has('PROGRESS.md')], [2, 'mine', false]);
  });

  it('offers a prompt that expands a goal', () =>
    assert.match(
      folderWith().ok('init', '--prompt', 'A {{baton}} shop'),
      /feature_list\.json[^]*The goal: A \{\{baton\}\} shop/,
    ));
});
