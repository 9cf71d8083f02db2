import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { CLI, emptyRepo } from '../../test/support/project';
import { compare, run } from './compare';

const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));

/** At a `size` of 1: 2,000 features, 1 MB of notes and decisions, and 10,000 commits. */
function projectOf(size: number) {
  const repo = emptyRepo();
  const commit = (index: number) =>
    `commit refs/heads/main\ncommitter A <a@example.invalid> ${1.7e9 + index * 600} +0000\ndata <<E\nStep ${index}\nE\n` +
    `M 644 inline src/part-${index % 100}.js\ndata <<E\n// ${index}\nE\n`;
  run(repo, 'git', ['fast-import', '--quiet'], many(10_000 * size, commit).join(''));
  repo.git('reset', '-q', '--hard');

  const day = (index: number) => new Date(1.5e12 + index * 86_400_000).toISOString().slice(0, 10);
  const entry = (index: number) =>
    [
      `## ${day(index)}: session ${index}`,
      '### Done',
      ...many(
        4,
        (step) =>
          `- [x] Moved the **order ${index}.${step}** handling into \`src/part-${step}.js\`, with tests for refunds`,
      ),
      '### Next',
      ...many(2, (step) => `- [ ] Page through the orders of customer ${index}.${step} without loading them all`),
      '',
    ].join('\n');
  const decision = (index: number) =>
    `## ${day(index)}: Cache list ${index} in Redis\n- Reason: it is read on every call, and changes about once a day.\n- Rejected: a materialised view, which needs a refresh job.\n- Constraint: entries live for five minutes.\n`;
  const feature = (index: number) => ({
    category: `area ${index % 20}`,
    description: `A customer can filter the orders of report ${index} by status`,
    steps: many(4, (step) => `Do step ${step} of report ${index}, and see that the list follows`),
    passes: index % 2 === 0,
  });
  repo.write({
    'PROGRESS.md': `# Progress\n\n${many(1500 * size, entry).join('\n')}`,
    'DECISIONS.md': `# Decisions\n\n${many(1150 * size, decision).join('\n')}`,
    'feature_list.json': JSON.stringify(many(2000 * size, feature), null, 2),
  });
  assert.ok(repo.bytes('PROGRESS.md').length + repo.bytes('DECISIONS.md').length > 0.98e6 * size);
  repo.ok('checkpoint', '-m', 'Add the notes');
  repo.ok('verify', '1', '--', 'test', '-f', 'PROGRESS.md');
  return repo;
}

export async function benchScale() {
  const [small, large] = [projectOf(0.1), projectOf(1)];
  const cases = ['status', 'brief'].flatMap((command) =>
    Object.entries({ 'a tenth of the size': small, 'full size': large }).map(([name, repo]) => [
      `baton ${command}, ${name}`,
      () => assert.match(run(repo, process.execPath, [CLI, command]), /Page through the orders/),
    ]),
  );
  const all = {
    'node -e 0': () => run(large, process.execPath, ['-e', '0']),
    ...Object.fromEntries(cases),
  };
  await compare('2,000 features, 1 MB of notes and 10,000 commits', 15, all);
  for (const files of [['PROGRESS.md'], ['PROGRESS.md', 'DECISIONS.md', 'feature_list.json']]) {
    await compare(`The same, just after an edit to ${files.join(', ')}`, 9, all, () => {
      for (const file of files) for (const repo of [small, large]) appendFileSync(repo.path(file), '\n');
    });
  }
}
