import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { recogniser } from '../../src/editor/language/recognise';
import { describeCheck } from '../../src/evidence/check-summary';
import { entries, repoWithFeatures } from '../support/features';
import { CHECKOUT } from '../support/project';
import { coreStrings, editorStrings } from '../support/strings';
import notShown from './not-shown.json';

const read = (name: string): Record<string, string> => JSON.parse(readFileSync(path.join(CHECKOUT, name), 'utf8'));
const lacking = (wanted: string[], found: string[]) => wanted.filter((text) => !found.includes(text));
/** What a translation must carry over unchanged. */
const fixedParts = (text: string) => (text.match(/\{\d+\}|\(command:[\w.]+\)/g) ?? []).sort();

describe('the interface', () => {
  const [editor, core, manifest] = [editorStrings(), coreStrings(), read('package.nls.json')];

  it('has English for each key of the manifest, and no text there that is not a key', () => {
    const text = JSON.stringify(read('package.json'));
    assert.deepEqual(new Set(text.match(/(?<="%)[\w.]+(?=%")/g)), new Set(Object.keys(manifest)));
    assert.equal(text.match(/"(?:title|description|markdownDescription|contents|altText)":"(?!%|Baton")[^"]*/g), null);
  });

  it('lists as never shown only what the core still says', () => assert.deepEqual(lacking(notShown, core), []));

  for (const language of ['zh-cn', 'zh-tw']) {
    const [own, fromCore] = [read(`l10n/bundle.l10n.${language}.json`), read(`l10n/core.${language}.json`)];
    const inManifest = read(`package.nls.${language}.json`);

    it(`lacks no string in ${language}`, () => {
      assert.deepEqual(Object.keys(own).sort(), editor.toSorted());
      assert.deepEqual(Object.keys(inManifest), Object.keys(manifest));
      assert.deepEqual(lacking(core, [...Object.keys(fromCore), ...notShown]), []);
      assert.deepEqual(Object.keys(fromCore), Object.keys(read('l10n/core.zh-cn.json')));
    });

    it(`translates each into ${language}, with its placeholders and links`, () => {
      const pairs = [
        ...Object.entries({ ...own, ...fromCore }),
        ...Object.entries(inManifest).map(([key, text]) => [manifest[key] ?? '', text]),
      ];
      for (const [english = '', text = ''] of pairs) {
        assert.deepEqual(fixedParts(text), fixedParts(english), english);
        assert.ok(text !== english || ['Anthropic API', 'Copilot Chat'].includes(english), english);
      }
    });
  }
});

describe('what the core says', () => {
  const translate = recogniser(read('l10n/core.zh-cn.json'));

  it('is translated when it is put together from sentences and clauses', () => {
    const check = { outcome: 'failed', reason: null, exitCode: 1, failures: ['a', 'b'], accepted: ['b'] };
    assert.equal(
      translate(describeCheck({ ...check, tests: { passed: 4, failed: 2, skipped: 1 } } as never)),
      '失败，4/6 通过，1 项跳过。新的失败：a。已接受 1 项旧失败。',
    );
  });

  it('keeps names, quoted words and what it does not know', () => {
    const repo = repoWithFeatures(entries({ description: 'it was killed' }));
    repo.write({ 'feature_list.json': '[]' });
    const [{ message }] = JSON.parse(repo.baton('guard', '--json').stdout).violations;
    assert.match(translate(message), /^功能 \S+“it was killed”.*已被删除。$/);
    assert.equal(
      translate('- a.json:3: This is not a regular file.\nOdd, new: words.'),
      '- a.json:3：这不是普通文件。\nOdd, new: words.',
    );
  });
});
