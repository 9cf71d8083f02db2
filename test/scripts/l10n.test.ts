import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { LANGUAGES, readBundle, templatesInSource, updatedBundle } from '../../scripts/l10n';
import { CHECKOUT } from '../support/project';

const read = (name: string): Record<string, string> => JSON.parse(readFileSync(path.join(CHECKOUT, name), 'utf8'));
/** What a translation must carry over unchanged. */
const fixedParts = (text: string) => (text.match(/\{\d+\}|\(command:[\w.]+\)/g) ?? []).sort();
/** Names, and what is the same in every language. */
const UNTRANSLATED = ['Anthropic API', 'Copilot Chat', 'baton: {0}', '{0} [y/n]'];

describe('the translations', () => {
  const manifest = read('package.nls.json');

  it('have English for each key of the manifest, which has no text that is not a key', () => {
    const text = JSON.stringify(read('package.json'));
    assert.deepEqual(new Set(text.match(/(?<="%)[\w.]+(?=%")/g)), new Set(Object.keys(manifest)));
    assert.equal(text.match(/"(?:title|description|markdownDescription|contents|altText)":"(?!%|Baton")[^"]*/g), null);
  });

  it('have each template of the source and the manifest, and no other', () => {
    const templates = templatesInSource();
    for (const language of LANGUAGES) {
      const bundle = readBundle(language);
      assert.deepEqual(bundle, updatedBundle(bundle, templates), 'Run `npm run l10n`, and translate what it lists.');
      assert.deepEqual(Object.keys(read(`package.nls.${language}.json`)), Object.keys(manifest));
    }
  });

  for (const language of LANGUAGES) {
    it(`are complete in ${language}, with their placeholders and links`, () => {
      const pairs = [
        ...Object.entries(readBundle(language)),
        ...Object.entries(read(`package.nls.${language}.json`)).map(([key, text]) => [manifest[key] ?? '', text]),
      ];
      for (const [english = '', text = ''] of pairs) {
        assert.ok(text !== '' && (text !== english || UNTRANSLATED.includes(english)), `Not translated: ${english}`);
        assert.deepEqual(fixedParts(text), fixedParts(english), english);
      }
    });
  }
});
