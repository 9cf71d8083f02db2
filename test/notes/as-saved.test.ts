import assert from 'node:assert/strict';
import { openProject } from '../../src/git/project';
import { markFeature } from '../../src/notes/write';
import { iconv } from '../support/iconv';
import { folderWith } from '../support/project';

const files = (progress: string, next: string, why: string) => ({
  'PROGRESS.md': `# ${progress}\n\n## 下一步\n\n1. ${next}\n`,
  'DECISIONS.md': `# ${progress}\n\n## 2026-01-02：${next}\n\n- 原因：${why}\n`,
  'feature_list.json': `[\n  { "description": "${next}，${why}", "passes": false }\n]\n`,
});
const SIMPLIFIED = files('项目进度', '实现退款功能', '用户需要在页面上完成');
// In Big5 the second byte of 功 and 許 is a backslash.
const TRADITIONAL = files('專案進度', '實現退款功能', '使用者需要在頁面上完成許可');

const FORMS: [string, (text: string) => Buffer, string?, typeof SIMPLIFIED?][] = [
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['CR alone', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
  ['a BOM', (text) => Buffer.from(`\ufeff${text}`)],
  ['no final newline', (text) => Buffer.from(text.trimEnd())],
  ['UTF-16 from PowerShell', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['GBK', iconv('GBK'), 'gbk'],
  ['Big5', iconv('BIG5'), 'big5', TRADITIONAL],
];

describe('state files saved with @slow', () => {
  for (const [form, save, encoding, clean = SIMPLIFIED] of FORMS) {
    it(`${form} read as clean ones do, and stay so when edited`, async () => {
      const projects = [
        folderWith(clean),
        folderWith(Object.fromEntries(Object.entries(clean).map(([name, text]) => [name, save(text)]))),
      ] as const;
      projects[1].write({ '.baton/config.json': JSON.stringify({ encoding }) });
      projects[0].write({ '.baton/config.json': '{}' });
      const [expected, actual] = projects.map((project) =>
        JSON.parse(project.ok('status', '--json'), (key, value) => (key === 'root' ? '' : value)),
      );
      assert.deepEqual(actual, expected);
      for (const project of projects) {
        project.ok('note', '--next', '新的一步', '--issue', '太慢');
        project.ok('decide', '使用快取', '--why', '太慢');
        await markFeature(await openProject(project.dir), expected.features.items[0], true);
      }
      for (const name of Object.keys(clean)) {
        assert.deepEqual(projects[1].bytes(name), save(projects[0].read(name)), name);
      }
    });
  }
});
