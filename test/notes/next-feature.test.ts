import assert from 'node:assert/strict';
import { parseVersion } from '../../src/evidence/guard/version';
import { nextFeature } from '../../src/notes/features/feature';

describe('the next feature', () => {
  it('is neither one that a run has set aside, nor one that depends on it', () => {
    const list = [{ id: 'a' }, { id: 'b', depends_on: ['a'] }, { id: 'c' }].map((entry) => ({
      ...entry,
      passes: false,
    }));
    const { items } = parseVersion('feature_list.json', JSON.stringify(list));
    assert.deepEqual([nextFeature(items)?.id, nextFeature(items, ({ id }) => id === 'a')?.id], ['a', 'c']);
  });
});
