// `npm run test:corpus`: real state files from public repositories, which are not ours to commit.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { assertKeepsLines } from '../support/notes';
import { CHECKOUT, folderWith, texts } from '../support/project';

const CORPUS = process.env.BATON_TEST_CORPUS ?? path.join(CHECKOUT, '..', 'shared', 'samples', 'state-files');
const manifest = path.join(CORPUS, 'manifest.json');
if (!existsSync(manifest)) throw new Error(`There is no corpus at ${CORPUS}. Set BATON_TEST_CORPUS to its folder.`);

const EXPECTATIONS = {
  total: ({ features }, value) => assert.equal(features.total, value),
  passing: ({ features }, value) => assert.equal(features.passing, value),
  error: ({ features, problems }, value) => assert.equal(features === null && problems.length > 0, value),
  checked: ({ progress }, value) => assert.equal(progress.checked, value),
  unchecked: ({ progress }, value) => assert.equal(progress.unchecked, value),
  nextContains: ({ progress }, value) =>
    assert.ok(texts(progress.next).join('\n').includes(value), texts(progress.next).join('\n')),
  count: ({ decisions }, value) => assert.equal(decisions.items.length, value),
  titleContains: ({ decisions }, value) => assert.ok(decisions.items.some(({ title }) => title.includes(value))),
};

for (const { kind, file, expect } of JSON.parse(readFileSync(manifest, 'utf8'))) {
  describe(file, () => {
    const name = path.basename(file);
    const original = readFileSync(path.join(CORPUS, file));
    const open = () => folderWith({ [name]: original });

    it('reads as the manifest expects', () => {
      const status = open().json('status');
      if (!expect.error) {
        assert.deepEqual(
          status.problems.filter(({ severity }) => severity === 'error'),
          [],
        );
      }
      for (const [key, value] of Object.entries(expect)) EXPECTATIONS[key](status, value);
      if (kind === 'progress') {
        assert.ok(
          ['done', 'doing', 'next', 'issues', 'outline'].some((list) => status.progress[list].length > 0),
          'the view is empty',
        );
      }
    });

    for (const command of kind === 'progress' ? ['note', 'handoff'] : []) {
      it(`loses no line to ${command}, and reads back what it added`, () => {
        const project = open();
        const before = project.json('status').progress;
        project.ok(
          command,
          '--next',
          'Water the plants',
          '--done',
          'Fed the cat',
          '--doing',
          'Baking bread',
          '--issue',
          'The tap drips',
          '--lesson',
          'Yeast needs warmth',
        );
        const after = project.json('status').progress;
        assertKeepsLines(original.toString(), project.read(name));
        assert.deepEqual(texts(after.next), ['Water the plants', ...texts(before.next)]);
        for (const [list, text] of Object.entries({
          done: 'Fed the cat',
          doing: 'Baking bread',
          issues: 'The tap drips',
          lessons: 'Yeast needs warmth',
        })) {
          assert.deepEqual(texts(after[list]).sort(), [...texts(before[list]), text].sort());
        }
      });
    }

    if (kind !== 'features') {
      it('loses no line to decide, and has one more decision', () => {
        const project = open();
        const before = project.json('status').decisions?.items ?? [];
        project.ok(
          'decide',
          'Bake on Sundays',
          '--why',
          'The oven is free',
          '--rejected',
          'Mondays',
          '--constraint',
          'Before noon',
        );
        const { items } = project.json('status').decisions;
        const { reason, rejected, constraints } = items.find(({ title }) => title === 'Bake on Sundays');
        assertKeepsLines(original.toString(), project.read(name));
        assert.deepEqual(
          [items.length, reason, rejected, constraints],
          [before.length + 1, 'The oven is free', ['Mondays'], ['Before noon']],
        );
      });
    }
  });
}
