import assert from 'node:assert/strict';
import { parseJsonc } from '../../src/base/jsonc';
import { addFeature, setPasses } from '../../src/notes/features/edit';
import { nextFeature } from '../../src/notes/features/feature';
import { readFeatures } from '../../src/notes/features/read';
import { FEATURE_SHAPES } from '../fixtures/notes/features';
import { folderWith } from '../support/project';

const read = (text: string) => readFeatures(text, parseJsonc('f.json', text))?.items ?? assert.fail('no list');
const summary = (items) => items.map(({ title, passes, steps }) => [title, passes, steps]);
const flip = (text: string, index: number, passes: boolean) =>
  setPasses('f.json', text, read(text)[index] ?? assert.fail(), passes);

describe('features', () => {
  for (const [name, { file = 'feature_list.json', text }] of Object.entries(FEATURE_SHAPES)) {
    it(`are read from ${name}`, () => {
      const { items } = folderWith({ [file]: text }).json('status').features;
      assert.deepEqual(
        [summary(items), new Set(items.map(({ id }) => id)).size],
        [
          [
            ['Login', true, []],
            ['Cart', false, ['Open it']],
          ],
          2,
        ],
      );
    });

    it(`are flipped and added in ${name}`, () => {
      const words = (source: string) => source.split(/(\W)/);
      const flipped = flip(text, 1, true);
      assert.deepEqual(
        [read(flipped)[1]?.passes, words(flipped).filter((word, index) => word !== words(text)[index]).length],
        [true, 1],
      );

      const added = addFeature('f.json', text, { title: 'Refund "all"', steps: ['Ask'] });
      assert.deepEqual(summary(read(added)), [...summary(read(text)), ['Refund "all"', false, ['Ask']]]);
      assert.equal(new Set(read(added).map(({ id }) => id)).size, 3);
      const same = text.split('').findIndex((char, index) => char !== added[index]);
      assert.ok(added.endsWith(text.slice(same)), added);
    });
  }

  it("are written in the file's own words and id scheme", () => {
    const text = '[{"id": "F-09", "name": "A", "status": "done"}, {"id": "F-10", "name": "B", "status": "backlog"}]';
    assert.equal(
      flip(flip(text, 0, false), 1, true),
      '[{"id": "F-09", "name": "A", "status": "backlog"}, {"id": "F-10", "name": "B", "status": "done"}]',
    );
    assert.match(
      addFeature('f.json', text, { title: 'C', steps: [] }),
      /\{"id":"F-11","name":"C","status":"backlog"\}\]$/,
    );
  });

  it('count when they have lost their description', () =>
    assert.equal(read('[{"description": null, "passes": true}, {"passes": false}]').length, 2));

  it('show a status in free text as written, and do not count it', () => {
    const [{ passes, status } = assert.fail()] = read('[{"name": "A", "status": "done, except on Windows"}]');
    assert.deepEqual([passes, status], [false, 'done, except on Windows']);
  });

  it('come next by priority and dependencies, passing over those set aside', () => {
    const next = (...entries: object[]) =>
      nextFeature(
        read(
          JSON.stringify(entries.map((entry, index) => ({ id: index + 1, title: 'T', status: 'pending', ...entry }))),
        ),
      )?.id;
    assert.equal(next({ priority: 2 }, { priority: 1 }, { priority: 1 }), '2');
    assert.equal(next({ priority: 'low' }, {}, { priority: 'High' }), '3');
    assert.equal(next({ priority: 'P0', dependsOn: [3] }, { priority: 'P2' }, { priority: 'P1' }), '3');
    assert.equal(
      next({ status: 'blocked' }, { status: 'superseded' }, { depends_on: ['4', 'gone'] }, { status: 'done' }),
      '3',
    );
    assert.equal(next({ dependencies: [2] }, { dependencies: [1] }), undefined);
  });
});
