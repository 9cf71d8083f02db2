import assert from 'node:assert/strict';
import fc from 'fast-check';
import { BatonError } from '../../src/base/errors';
import { parseJsonc } from '../../src/base/jsonc';
import { appendDecision } from '../../src/notes/decisions/append';
import { decisionsInNotes, readDecisions } from '../../src/notes/decisions/read';
import { addFeature } from '../../src/notes/features/edit';
import { readFeatures } from '../../src/notes/features/read';
import { findConflicts } from '../../src/notes/merge/conflicts';
import { readProgress } from '../../src/notes/progress/read';
import { topicsOf } from '../../src/notes/progress/topics';
import { DECISION_SHAPES } from '../fixtures/notes/decisions';
import { FEATURE_SHAPES } from '../fixtures/notes/features';
import { PROGRESS_SHAPES } from '../fixtures/notes/progress';
import { applyNote, assertKeepsLines } from '../support/notes';
import { texts } from '../support/project';
import { seeded } from '../support/random';

const SHAPES = [PROGRESS_SHAPES, DECISION_SHAPES, FEATURE_SHAPES].flatMap((shapes) =>
  Object.values<{ text: string }>(shapes),
);
const LINES = [...SHAPES.flatMap(({ text }) => text.split('\n')), '<<<<<<< a', '=======', '>>>>>>> b'];
const MARKUP = [
  '\n',
  '\r\n',
  '\u2028',
  ' ',
  '# ',
  '## Next Steps',
  '## 2026-01-01: ',
  '- ',
  '1. ',
  '[x] ',
  '[',
  ']',
  '```',
  '~~',
  '**',
  '<!--',
  '-->',
  '---',
  '|',
  ':',
  '：',
  'Next: ',
  'Reason: ',
  'Decision: ',
  'Status: ',
  'ADR-7 ',
  'Session 9',
  '2026-01-01',
  '✅ ',
  '\\',
  '$&',
  '"',
  '中文',
  'Template',
  'None',
];

/** Lines of every shape, and noise, in any order. */
const jumble = fc
  .array(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...LINES) }, fc.string({ unit: 'binary' })), {
    maxLength: 40,
    size: 'max',
  })
  .map((lines) => lines.join('\n'));
/** What a user might type, with one word by which to find it again. */
const typed = fc
  .tuple(fc.array(fc.constantFrom(...MARKUP), { maxLength: 4 }), fc.array(fc.constantFrom(...MARKUP), { maxLength: 4 }))
  .map(([before, after]) => `${before.join('')} zebra ${after.join('')}`);
const lineEnd = fc.constantFrom('\n', '\r\n');

/** A refusal with a reason is an answer. Any other error is a fault. */
function answer<T>(attempt: () => T) {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}

function readEverything(text: string) {
  return ['a.md', 'a.txt'].flatMap((file) => {
    const progress = answer(() => readProgress(file, text));
    answer(() => findConflicts(text));
    return [
      progress && [
        ...progress.done,
        ...progress.next,
        ...progress.issues,
        ...topicsOf(progress),
        ...decisionsInNotes(progress),
      ],
      answer(() => readDecisions(file, text).items),
      answer(() => readFeatures(text, parseJsonc(file, text))?.items),
    ].flatMap((items): { line: number }[] => items ?? []);
  });
}

describe('for any input', () => {
  it('no reader throws, and each item points at a line of the file', () => {
    const anyText = fc.oneof(
      jumble,
      fc.json(),
      fc.uint8Array().map((bytes) => Buffer.from(bytes).toString()),
    );
    fc.assert(
      fc.property(anyText, (text) => {
        for (const { line } of readEverything(text)) assert.ok(line >= 1 && line <= text.split(/\r\n?|\n/).length);
      }),
    );
  });

  // Each would take minutes, not milliseconds, if a pattern backtracked or a pass were quadratic.
  it('no reader hangs on a long run of one thing @slow', () => {
    const units = [
      ...MARKUP,
      '\t',
      '*',
      '_',
      '1',
      'a',
      '(',
      '-',
      '=',
      '`',
      '~',
      '<',
      '| - ',
      '**a',
      '[a](',
      '{"a":1},',
      '- a\n',
      '```a\n',
      '## Next\n',
      '<!--\n',
      'Decision: a\n',
      '## Session 1\n',
      '2026-01-02 a\n',
    ];
    const leads = ['', '## Next\n- ', '## D1: '];
    for (const [index, unit] of units.entries()) {
      for (let turn = 0; turn < Math.min(seeded(1, 3).numRuns, leads.length); turn++) {
        const lead = leads[(index + turn) % leads.length];
        assert.ok(
          readEverything(`${lead}${unit.repeat(unit.includes('\n') ? 15_000 : 100_000 / unit.length)}x`).every(
            ({ line }) => line >= 1,
          ),
        );
      }
    }
  });

  it('a note is written so that it reads back and loses no line, or is refused', () => {
    fc.assert(
      fc.property(jumble, fc.constantFrom('a.md', 'a.txt'), (text, file) => {
        const result = answer(() => applyNote(file, text, { next: ['zebra'], issues: ['yak'] }));
        if (result === undefined) return;
        assertKeepsLines(text, result);
        const { next, issues } = readProgress(file, result);
        assert.deepEqual([next[0]?.text, texts(issues).includes('yak')], ['zebra', true], result);
      }),
    );
  });
});

describe('whatever a user types', () => {
  it('a note adds just its one item, and forges no section or entry', () => {
    const kinds = ['done', 'doing', 'next', 'issues', 'lessons'] as const;
    fc.assert(
      fc.property(
        fc.constantFrom(...Object.values(PROGRESS_SHAPES)),
        fc.constantFrom(...kinds),
        typed,
        lineEnd,
        ({ file = 'P.md', text: shape }, kind, words, end) => {
          const text = shape.replaceAll('\n', end);
          const [result, plain] = [words, 'zebra'].map((item) => applyNote(file, text, { [kind]: [item] })) as [
            string,
            string,
          ];
          const structure = (source: string) => {
            const progress = readProgress(file, source);
            return [
              progress.groups.map((group) => group.kind),
              progress.log.entries.length,
              kinds.map((list) => texts(progress[list]).map((item) => (item.includes('zebra') ? 'zebra' : item))),
            ];
          };
          assertKeepsLines(text, result);
          assert.deepEqual(structure(result), structure(plain), result);
          assert.doesNotMatch(result.replaceAll(end, ''), /[\r\n]/);
        },
      ),
    );
  });

  it('a decision is one more, and the others stay as they were', () => {
    const read = (text: string) => readDecisions('D.md', text);
    const summary = (text: string) => read(text).items.map(({ title, reason, date }) => ({ title, reason, date }));
    fc.assert(
      fc.property(fc.constantFrom(...Object.values(DECISION_SHAPES)), typed, typed, ({ text }, title, why) => {
        const result = appendDecision(text, read, { title, why }).text;
        const [added, ...others] = summary(result).reverse();
        assertKeepsLines(text, result);
        assert.deepEqual(others.reverse(), summary(text));
        assert.ok(added?.title.includes('zebra') && added.reason?.includes('zebra'), result);
      }),
    );
  });

  it('a feature is one more', () => {
    const read = (text: string) => readFeatures(text, parseJsonc('f.json', text))?.items ?? [];
    fc.assert(
      fc.property(fc.constantFrom(...Object.values(FEATURE_SHAPES)), typed, ({ text }, title) => {
        assert.deepEqual(
          read(addFeature('f.json', text, { title, steps: [title] })).map((feature) => feature.title.includes('zebra')),
          [false, false, true],
        );
      }),
    );
  });
});
