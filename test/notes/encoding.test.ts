import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { ENCODINGS } from '../../src/base/encoding';
import { collectProblem } from '../../src/base/errors';
import { english } from '../../src/base/message';
import { previewEncodings, readStateText, writeStateText } from '../../src/base/text-file';
import { openProject } from '../../src/git/project';
import { recordDecision } from '../../src/notes/decisions/record';
import { readDeletedLines } from '../../src/notes/history/read';
import { readStateFiles } from '../../src/notes/state-files';
import { recordNote, saveEncoding } from '../../src/notes/write';
import { iconv } from '../support/iconv';
import { folderWith, repoWith, texts, type TestProject } from '../support/project';

const gbk = iconv('GBK');
const NOTES = '## Next\n- 修复登录页面\n';
const listOf = (...titles: string[]) =>
  JSON.stringify(
    titles.map((description) => ({ description, passes: false })),
    null,
    2,
  );
const setting = (encoding: unknown) => ({ '.baton/config.json': JSON.stringify({ encoding }) });

const read = async (project: TestProject) => readStateFiles(await openProject(project.dir));
const note = async (project: TestProject, text: string) => recordNote(await openProject(project.dir), { next: [text] });
const problems = async (project: TestProject) =>
  (await read(project)).problems.map(
    ({ file, line, message }) => `${file}:${line} ${english(message).split(/[.:]/)[0]}`,
  );

describe('a state file that does not decode', () => {
  it('is never written, so one stray byte cannot turn new Chinese text into &#x4fee;', () => {
    const bytes = Buffer.from('## Next\n- Cart\n- Caf\xe9 menu\n', 'latin1');
    const project = folderWith({ 'PROGRESS.md': bytes });
    for (const command of ['note', 'handoff']) {
      const { status, stderr } = project.baton(command, '--next', '修复');
      assert.match(stderr, /PROGRESS\.md:3: Invalid UTF-8.*"encoding".*\.baton\/config\.json/);
      assert.deepEqual([status, project.bytes('PROGRESS.md')], [2, bytes]);
    }
    const [{ severity, code }] = project.json('status').problems;
    assert.deepEqual([severity, code], ['error', 'encoding']);
  });

  it('is reported under a name that Baton only guesses at', async () => {
    const repo = repoWith({ 'TODO.md': gbk(NOTES), 'features.json': gbk(listOf('登录页面')) });
    assert.deepEqual(await problems(repo), ['TODO.md:2 Invalid UTF-8', 'features.json:3 Invalid UTF-8']);
  });

  it('is previewed in each encoding that fits', async () => {
    const project = await openProject(folderWith({ 'PROGRESS.md': gbk(NOTES) }).dir);
    const [first, ...others] = await previewEncodings(project, 'PROGRESS.md');
    assert.deepEqual([first, others.at(-1)?.encoding], [{ encoding: 'gbk', line: '- 修复登录页面' }, 'windows-1252']);
  });
});

describe('the encoding setting', () => {
  it('finds UTF-8 ambiguous under one legacy name, until that file has its own entry', async () => {
    const files = { 'PROGRESS.md': gbk(NOTES), 'feature_list.json': listOf('登录'), ...setting('gbk') };
    const project = folderWith(files);
    assert.deepEqual(await problems(project), ['feature_list.json:3 Ambiguous encoding']);
    await saveEncoding(await openProject(project.dir), 'feature_list.json', 'utf-8');
    const { current, features } = await read(project);
    assert.deepEqual([texts(current.next), features?.items[0]?.title], [['修复登录页面'], '登录']);
  });

  it('writes no GBK that would be ambiguous, until that file has its own entry', async () => {
    // In GBK these two characters are also valid UTF-8.
    const project = folderWith({ 'PROGRESS.md': '## Next\n- Cart\n', ...setting('gbk') });
    await assert.rejects(note(project, '状态'), /Ambiguous encoding/);
    await note(project.write(setting({ '.\\PROGRESS.md': 'gbk' })), '状态');
    assert.deepEqual(project.bytes('PROGRESS.md'), gbk('## Next\n- 状态\n- Cart\n'));
  });

  it('notices that a GBK file has become UTF-8, though its bytes are valid GBK too', async () => {
    const text = '# 进度\n## 后续步骤\n- 修复登录\n';
    const project = folderWith({ 'PROGRESS.md': text, ...setting({ 'PROGRESS.md': 'gbk' }) });
    assert.deepEqual(await problems(project), ['PROGRESS.md:1 Ambiguous encoding']);
    await assert.rejects(note(project, '写文档'));
    assert.equal(project.read('PROGRESS.md'), text);
  });

  it('notices that a windows-1252 file has become UTF-8', async () => {
    const latin = iconv('CP1252');
    const project = folderWith({ 'PROGRESS.md': latin('## Next\n- “Café”\n') });
    await note(project.write(setting({ 'PROGRESS.md': 'windows-1252' })), '5 €');
    assert.deepEqual(project.bytes('PROGRESS.md'), latin('## Next\n- 5 €\n- “Café”\n'));
    project.write({ 'PROGRESS.md': '## Next\n- “Café”\n' });
    assert.deepEqual(await problems(project), ['PROGRESS.md:2 Ambiguous encoding']);
  });

  it('lets new files read back, and leaves the agents’ instructions in UTF-8', async () => {
    const repo = repoWith({ 'AGENTS.md': '# 说明\n', ...setting('gbk') });
    repo.ok('init', '--lang', 'zh-cn');
    rmSync(repo.path('DECISIONS.md'));
    await note(repo, '发布 🚀');
    await recordDecision(await openProject(repo.dir), { title: '使用缓存', why: '太慢' });
    const { current, decisions, problems } = await read(repo);
    assert.deepEqual([texts(current.next), decisions?.items[0]?.title, problems], [['发布 🚀'], '使用缓存', []]);
    assert.match(repo.read('AGENTS.md'), /^# 说明\n[^]*结束时/);
  });

  it('is saved in the local config in private mode', async () => {
    const repo = repoWith(setting('gbk'));
    repo.ok('init', '--private');
    await saveEncoding(await openProject(repo.dir), 'PROGRESS.md', 'big5');
    assert.deepEqual(
      [(await openProject(repo.dir)).config.encoding, repo.git('status', '--porcelain')],
      [{ '*': 'gbk', 'PROGRESS.md': 'big5' }, ''],
    );
  });
});

describe('a write in a legacy encoding', () => {
  // Shift JIS has two codes for ∵, of which 87 9A is not the one that encoders write.
  const twoSpellings = Buffer.from('## Next\n- \x87\x9a\n', 'latin1');
  for (const [title, encoding, bytes, text, cause] of [
    ['a character that the encoding lacks', 'gbk', gbk(NOTES), '发布 🚀', /GBK cannot store “🚀”/],
    ['a character that would read back as another', 'shift_jis', Buffer.from('## Next\n'), '¥5', /cannot store “¥”/],
    ['a file whose other bytes would change', 'shift_jis', twoSpellings, 'Cart', /would change other lines/],
  ] as const) {
    it(`is refused for ${title}`, async () => {
      const project = folderWith({ 'PROGRESS.md': bytes, ...setting(encoding) });
      await assert.rejects(note(project, text), cause);
      assert.deepEqual(project.bytes('PROGRESS.md'), bytes);
    });
  }

  it('keeps every byte that it does not edit, or is refused', async () => {
    const project = folderWith();
    const written = new Set();
    const anyBytes = fc.uint8Array({ min: 0x40, minLength: 1, maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...ENCODINGS), anyBytes, async (encoding, bytes) => {
        const place = { root: project.dir, boundary: project.dir, config: { encoding } };
        const original = Buffer.concat([Buffer.from('# Notes\n'), bytes]);
        project.write({ 'a.md': original });
        const added = await collectProblem([], async () => {
          const old = await readStateText(place, 'a.md');
          await writeStateText(place, 'a.md', old, `new\n${old?.text}`);
          written.add(encoding);
          return 'new\n';
        });
        assert.deepEqual(project.bytes('a.md'), Buffer.concat([Buffer.from(added ?? ''), original]));
      }),
    );
    assert.ok(written.size > 2, 'nearly every write was refused');
  });
});

describe('after a state file is converted', () => {
  const violations = (repo: TestProject, ...args: string[]) =>
    JSON.parse(repo.baton('guard', '--json', ...args).stdout).violations.map(({ kind, title }) => `${kind} ${title}`);

  it('its old versions keep the age of what decodes, and recall has no garbled line', async () => {
    const repo = repoWith({ 'PROGRESS.md': gbk(`${NOTES}- Cart\n`) });
    repo.write({ 'PROGRESS.md': `${NOTES}- Cart\n` }).commit();
    assert.deepEqual(
      (await read(repo)).current.next.map(({ text, age }) => `${text} ${age}`),
      ['修复登录页面 0', 'Cart 1'],
    );
    assert.deepEqual(await readDeletedLines(await openProject(repo.dir), 'PROGRESS.md'), []);
    assert.match(repo.ok('brief') + repo.ok('recall', '登录'), /修复登录页面[^]*修复登录页面/);
  });

  it('to UTF-8, the guard reports only real changes', () => {
    const repo = repoWith({ 'feature_list.json': listOf('Cart'), ...setting('utf-8') });
    repo.write({ 'feature_list.json': gbk(listOf('Cart', '登录页面')) }).commit();
    assert.deepEqual(violations(repo.write({ 'feature_list.json': listOf('Cart', '登录页面') })), []);
    assert.deepEqual(violations(repo.commit(), '--history'), []);
    assert.deepEqual(violations(repo.write({ 'feature_list.json': listOf('退款') })).length, 2);
  });

  const committedInGbk = (files = {}) => repoWith({ 'feature_list.json': gbk(listOf('购物车', '登录页面')), ...files });
  const reworded = { 'feature_list.json': listOf('购物车', '登录'), '.baton/config.json': '{}' };

  it('with the setting dropped, the guard sees a rewording in the same step, also in another clone', () => {
    const repo = committedInGbk(setting({ 'feature_list.json': 'gbk' }));
    assert.deepEqual(violations(repo.write(reworded)), ['edited 登录页面']);
    assert.deepEqual(violations(repo.commit(), '--since', 'HEAD~'), ['edited 登录页面']);
    assert.deepEqual(violations(repo, '--history'), ['edited 登录页面']);
    repo.ok('guard', '--repair');
    assert.equal(repo.read('feature_list.json'), listOf('购物车', '登录页面'));
  });

  it('without any setting, or under a new name, the guard sees that rewording too', () => {
    const repo = committedInGbk({ '.baton/config.json': '{}' });
    assert.deepEqual(violations(repo.write(reworded)), ['edited 登录页面']);
    repo.git('mv', 'feature_list.json', 'features.json');
    assert.deepEqual(violations(repo), ['edited 登录页面']);
  });

  for (const [title, before, after] of [
    ['from Big5 to GBK', { bytes: iconv('BIG5'), name: 'big5' }, { bytes: gbk, name: 'gbk' }],
    ['from bytes that are valid UTF-8 by chance', { bytes: gbk, name: 'gbk' }, { bytes: String, name: 'utf-8' }],
    ['after a wrong setting', { bytes: gbk, name: 'windows-1252' }, { bytes: String, name: 'utf-8' }],
  ] as const) {
    it(`${title}, the guard reports nothing`, () => {
      const files = ({ bytes, name }: typeof before | typeof after) => ({
        'feature_list.json': bytes(listOf(title.includes('chance') ? '目录' : '中文')),
        ...setting({ 'feature_list.json': name }),
      });
      assert.deepEqual(violations(repoWith(files(before)).write(files(after))), []);
    });
  }

  it('and deleted, it is restored in an encoding that reads back', () => {
    const repo = committedInGbk(setting('gbk')).write({ '.baton/config.json': '{}' });
    rmSync(repo.path('feature_list.json'));
    repo.ok('guard', '--repair');
    assert.equal(repo.read('feature_list.json'), listOf('购物车', '登录页面'));
  });

  it('from UTF-8, the guard still holds the earlier entries', () => {
    const repo = repoWith({ 'feature_list.json': listOf('购物车', '登录页面'), ...setting('utf-8') });
    repo.write({ 'feature_list.json': gbk(listOf('购物车')), ...setting({ 'feature_list.json': 'gbk' }) });
    assert.deepEqual(violations(repo), ['deleted 登录页面']);
  });
});

describe('a feature list in GBK', () => {
  const bytes = gbk(listOf('购物车', '登录页面'));

  it('is guarded where its bytes are valid UTF-8 by chance', () => {
    const repo = repoWith({
      'feature_list.json': gbk(listOf('目录', 'login')),
      ...setting({ 'feature_list.json': 'gbk' }),
    });
    assert.equal(repo.write({ 'feature_list.json': gbk(listOf('目录')) }).baton('guard').status, 1);
  });

  it('passes no audit while the setting is missing', () => {
    const { status, stderr } = repoWith({ 'feature_list.json': bytes }).baton('guard', '--history');
    assert.deepEqual([status, stderr.includes('"encoding"')], [2, true]);
  });

  it('is repaired byte for byte, even once it is deleted', () => {
    const repo = repoWith({ 'feature_list.json': bytes, ...setting({ 'feature_list.json': 'gbk' }) });
    repo.write({ 'feature_list.json': gbk(listOf('购物车')) }).ok('guard', '--repair');
    assert.deepEqual(repo.bytes('feature_list.json'), bytes);
    rmSync(repo.path('feature_list.json'));
    repo.ok('guard', '--repair');
    assert.deepEqual(repo.bytes('feature_list.json'), bytes);
  });
});
