import assert from 'node:assert/strict';
import fc from 'fast-check';
import { messageOf } from '../../src/base/errors';
import { draftNotes } from '../../src/handoff/draft';
import { appendDecision } from '../../src/notes/decisions/append';
import { readDecisions } from '../../src/notes/decisions/read';
import { markSuperseded } from '../../src/notes/decisions/supersede';
import { addFeature, setPasses } from '../../src/notes/features/edit';
import { parseFeatures } from '../../src/notes/features/read';
import type { Current } from '../../src/notes/progress/current';
import type { Note } from '../../src/notes/progress/edit';
import { readProgress } from '../../src/notes/progress/read';
import { DECISION_SHAPES } from '../fixtures/notes/decisions';
import { FEATURE_SHAPES } from '../fixtures/notes/features';
import { PROGRESS_SHAPES } from '../fixtures/notes/progress';
import { inGit, inMemory, type Branches, type Files } from '../support/branches';
import { applyNote } from '../support/notes';
import { texts } from '../support/project';
import { seeded } from '../support/random';

const NOUNS =
  'otter heron badger lemur marmot falcon gecko walrus ibex quail newt bison crane dingo egret ferret'.split(' ');
const [DECISIONS, FEATURES] = ['DECISIONS.md', 'feature_list.json'];

const edit = fc.record({
  kind: fc.constantFrom(
    'next',
    'doing',
    'issue',
    'lesson',
    'done',
    'finish',
    'finish',
    'start',
    'drop',
    'decide',
    'supersede',
    'pass',
    'feature',
  ),
  branch: fc.nat(3),
  pick: fc.nat(20),
  /** Two branches may write the same words. */
  isShared: fc.constantFrom(false, false, false, true),
  isHandoff: fc.boolean(),
});

/** Each round makes some edits, and then joins two of the branches that are left. */
const history = fc.array(
  fc.record({
    edits: fc.array(edit, { minLength: 2, maxLength: 6 }),
    into: fc.nat(3),
    from: fc.nat(2),
    how: fc.constantFrom('merge', 'rebase'),
  }),
  { minLength: 1, maxLength: 3 },
);

type Edit = typeof edit extends fc.Arbitrary<infer T> ? T : never;
type History = typeof history extends fc.Arbitrary<infer T> ? T : never;

const openIn = ({ doing, next, stillOpen, issues }: Current) => [...doing, ...next, ...stillOpen, ...issues];
const decisionsIn = (text = '') => readDecisions(DECISIONS, text).items;
const featuresIn = (text = '') => parseFeatures(FEATURES, text)?.items ?? [];

/** Makes edits as Baton does, and keeps what they should add up to. */
class Model {
  readonly open: Set<string>;
  readonly done = new Set<string>();
  readonly dropped = new Set<string>();
  /** No branch drops these: a step that another has begun or added stays, and two replacements are a rewording. */
  private readonly kept = new Set(['next', 'doing', 'issue'].map((kind) => `Sweep the ${kind} yard`));
  readonly lessons: Set<string>;
  readonly decisions = new Set(['Use SQLite', 'Store cents']);
  readonly superseded = new Set<string>();
  readonly features = new Set(['Login', 'Cart']);
  readonly passing = new Set(['Login']);
  private count = 0;

  constructor(
    private readonly file: string,
    start: Current,
  ) {
    this.open = new Set(texts(openIn(start)));
    this.lessons = new Set(texts(start.lessons));
  }

  apply(files: Files, { kind, pick, isShared, isHandoff }: Edit): Files {
    const [notes = '', log = '', list = ''] = [this.file, DECISIONS, FEATURES].map((file) => files[file]);
    const count = this.count++;
    const fresh = `Feed the ${NOUNS[count % NOUNS.length]}s in zone ${count}`;
    const words = isShared ? `Sweep the ${kind} yard` : fresh;
    const progress = readProgress(this.file, notes);
    const chosen = <T>(items: T[]) => items[pick % (items.length || 1)];
    const note = (change: Note) => {
      const head = { id: `abc${count}def`, parents: [], time: '', subject: `Work ${count}`, trailers: {} };
      const facts = {
        note: change,
        around: {},
        why: fresh,
        check: undefined,
        head,
        changed: [`${count}.ts`],
        outdated: [],
      };
      return {
        ...files,
        [this.file]: isHandoff ? draftNotes(this.file, notes, facts) : applyNote(this.file, notes, change),
      };
    };
    const add = (set: Set<string>, change: Note) => {
      // Closed words are not used again, since that would rightly open them again.
      if (this.done.has(words) || this.dropped.has(words) || notes.includes(words)) return files;
      set.add(words);
      return note(change);
    };
    // A step with nested items takes them along.
    const step = chosen(
      openIn(progress).filter(({ node }) =>
        progress.items.every((other) => other.line <= node.first + 1 || other.line > node.end + 1),
      ),
    );
    switch (kind) {
      case 'next':
      case 'doing':
        return add(this.open, { [kind]: [words] });
      case 'issue':
        return add(this.open, { issues: [words] });
      case 'lesson':
        return add(this.lessons, { lessons: [words] });
      case 'done':
        return add(this.done, { done: [words] });
      case 'finish':
        if (!step) return files;
        this.done.add(step.text);
        return note({ done: [step.raw] });
      case 'start':
        if (!step || !progress.next.includes(step) || this.dropped.has(step.text)) return files;
        this.kept.add(step.text);
        return note({ doing: [step.raw] });
      case 'drop':
        if (!step || this.kept.has(step.text)) return files;
        for (const set of [this.kept, this.dropped]) set.add(step.text);
        return note({ drop: [step.raw] });
      case 'decide':
      case 'supersede': {
        const read = (text: string) => readDecisions(DECISIONS, text);
        const added = appendDecision(log, read, { title: fresh, why: `Because of ${count}` }).text;
        this.decisions.add(fresh);
        const old = chosen(decisionsIn(added).filter(({ title }) => title !== fresh && !this.superseded.has(title)));
        const replaces = kind === 'supersede' && old && this.superseded.add(old.title);
        return { ...files, [DECISIONS]: replaces ? markSuperseded(added, read, old.line, fresh) : added };
      }
      case 'pass': {
        const feature = chosen(featuresIn(list)) ?? assert.fail();
        this.passing.add(feature.title);
        return { ...files, [FEATURES]: setPasses(FEATURES, list, feature, true) };
      }
      case 'feature':
        this.features.add(fresh);
        return { ...files, [FEATURES]: addFeature(FEATURES, list, { title: fresh, steps: ['Look'] }) };
    }
  }

  assertEqualTo(current: Current, files: Files) {
    const same = (actual: string[], expected: Iterable<string>, file: string) =>
      assert.deepEqual(
        actual.toSorted(),
        [...expected].sort(),
        `${JSON.stringify([actual, [...expected]])}\n${files[file]}`,
      );
    const isClosed = (text: string) => this.done.has(text) || this.dropped.has(text);
    same(
      texts(openIn(current)),
      [...this.open].filter((text) => !isClosed(text)),
      this.file,
    );
    same(
      texts(current.done.filter(({ text, raw }) => this.done.has(text) && !raw.startsWith('~~'))),
      this.done,
      this.file,
    );
    same(texts(current.lessons), this.lessons, this.file);

    const decisions = decisionsIn(files[DECISIONS]);
    const titles = (items: { title: string }[]) => items.map(({ title }) => title.replace(/ \(Superseded.*/, ''));
    same(titles(decisions), this.decisions, DECISIONS);
    same(titles(decisions.filter(({ superseded }) => superseded)), this.superseded, DECISIONS);
    const features = featuresIn(files[FEATURES]);
    same(titles(features), this.features, FEATURES);
    same(titles(features.filter(({ passes }) => passes)), this.passing, FEATURES);
    for (const [file, items] of [
      [DECISIONS, decisions],
      [FEATURES, features],
    ] as const) {
      const ids = items.flatMap(({ id }) => id ?? []);
      same(ids, new Set(ids), file);
    }
  }
}

async function play(branches: Branches, file: string, rounds: History) {
  const model = new Model(file, readProgress(file, branches.read(0)[file] ?? ''));
  const left = [0, 1, 2, 3].slice(0, rounds.length + 1);
  const choose = (index: number) => left[index % left.length] ?? 0;
  for (const { edits, into, from, how } of rounds) {
    for (const one of edits) branches.commit(choose(one.branch), model.apply(branches.read(choose(one.branch)), one));
    const [joined = 0] = left.splice(from % left.length, 1);
    branches.join(choose(into), joined, how);
  }
  model.assertEqualTo(await branches.current(choose(0), file), branches.read(choose(0)));
}

/** Every shape of notes, each with another decision log and feature list, so that all of those are used too. */
const PROJECTS = Object.entries(PROGRESS_SHAPES).map(([name, { file = 'PROGRESS.md', text }], index) => {
  const nth = (shapes: Record<string, { text: string }>) =>
    Object.values(shapes).at(index % Object.keys(shapes).length)?.text ?? '';
  return { name, file, start: { [file]: text, [DECISIONS]: nth(DECISION_SHAPES), [FEATURES]: nth(FEATURE_SHAPES) } };
});

describe('random work on two to four branches, merged and rebased in any order', () => {
  for (const { name, file, start } of PROJECTS) {
    it(`has no conflict, and loses, doubles and reopens nothing, in ${name}`, () => {
      const kinds = { [file]: 'progress', [DECISIONS]: 'decisions', [FEATURES]: 'features' } as const;
      return fc.assert(
        fc.asyncProperty(history, (rounds) => play(inMemory(start, kinds), file, rounds)),
        seeded(8, 300),
      );
    });
  }

  it('does the same through real git, whose history dates the entries @slow', async function () {
    const { numRuns } = seeded(6, 3 * PROJECTS.length);
    this.timeout(numRuns * 30_000);
    for (const [index, rounds] of fc.sample(history, numRuns).entries()) {
      // The logs are neighbours in the list, and a stride reaches them within a few runs.
      const { name, file, start } = PROJECTS[(7 + index * 11) % PROJECTS.length] ?? assert.fail();
      await play(inGit(start), file, rounds).catch((error: unknown) => {
        throw new Error(`In ${name}: ${messageOf(error)}\n${JSON.stringify(rounds)}`);
      });
    }
  });
});
