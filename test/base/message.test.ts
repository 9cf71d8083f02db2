import assert from 'node:assert/strict';
import {
  clipText,
  editText,
  english,
  listSome,
  Message,
  msg,
  multiline,
  plural,
  sentences,
  splitMultiline,
} from '../../src/base/message';
import { restoreMessages, withTemplates } from '../../src/base/stored-messages';

const stored = (record: object) => JSON.parse(JSON.stringify(withTemplates(record)));

describe('a message', () => {
  it('is a template and its arguments, and English in JSON', () => {
    const message = msg`Moved ${plural(2, 'file')} to ${'docs'}.`;
    assert.deepEqual(message, new Message('Moved {0} to {1}.', [new Message('{0} files', [2]), 'docs']));
    assert.equal(JSON.stringify({ message }), '{"message":"Moved 2 files to docs."}');
  });

  it('leaves what looks like a placeholder in an argument alone', () => {
    assert.equal(english(msg`Renamed ${'{1} $&'} to ${'{0}'}.`), 'Renamed {1} $& to {0}.');
  });

  it('is joined from any number of parts', () => {
    assert.equal(english(sentences(msg`One.`, false, undefined, 'Two.')), 'One. Two.');
    assert.equal(english(listSome(['a', 'b', 'c', 'd'], 2)), 'a, b and 2 more');
    assert.equal(english(multiline(Array(50_000).fill('x'))).length, 99_999);
  });

  it('comes back whole from a stored record, whose fields are English', () => {
    const record = { reason: msg`Exit ${1}: ${msg`timed out`}`, list: [{ text: msg`Deny` }, { text: 'Deny' }] };
    const { templates, ...fields } = stored(record);
    assert.deepEqual(fields, { reason: 'Exit 1: timed out', list: [{ text: 'Deny' }, { text: 'Deny' }] });
    const { reason, list } = restoreMessages({ ...fields, templates });
    assert.deepEqual([reason.template, reason.args[1], list], ['Exit {0}: {1}', msg`timed out`, record.list]);
    assert.deepEqual(stored({ reason: 'plain' }), { reason: 'plain' });
  });

  it('is not restored from a template that is damaged or says something else', () => {
    const record = stored({ reason: msg`Passed` });
    for (const templates of [record.templates, 7, [null, [], [['a', 'b'], ['x']], [['reason'], {}]]]) {
      assert.deepEqual(restoreMessages({ reason: 'Failed', templates }), { reason: 'Failed' });
    }
  });

  it('keeps no argument that was masked', () => {
    const mask = (text: string) => text.replace('key=secret', 'key=***');
    assert.deepEqual(editText(msg`Failed: ${'key=secret'}`, mask), msg`Failed: ${'key=***'}`);
    assert.deepEqual(stored({ masked: editText(msg`Failed: key=${'secret'}`, mask) }), { masked: 'Failed: key=***' });
  });

  it('can still be translated after it is clipped or split', () => {
    assert.deepEqual(clipText(msg`Failed: ${'one\ntwo three'}`, 10), msg`Failed: ${'one two…'}`);
    assert.deepEqual(clipText(multiline([msg`One.`, msg`Two.`]), 10), sentences(msg`One.`, msg`Two.`));
    assert.equal(clipText(listSome(Array(300).fill('a'), 300), 10), 'a, a, a…');
    assert.deepEqual(splitMultiline(multiline([msg`One.`, msg`Two.`, 'a\nb'])), [msg`One.`, msg`Two.`, 'a', 'b']);
  });
});
