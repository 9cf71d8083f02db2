// The entry that the editor runs inside its extension host. Its console is out of reach, so it reports through files.
import { appendFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import Mocha from 'mocha';

export async function run() {
  const results = process.env.BATON_TEST_RESULTS ?? '';
  const report = (line: string) => appendFileSync(path.join(results, 'report.txt'), `${line}\n`);
  const mocha = new Mocha({
    timeout: 60_000,
    reporter: Mocha.reporters.Base,
    forbidOnly: true,
    grep: process.env.BATON_TEST_GREP,
  });
  mocha.suite.emit('pre-require', globalThis, '', mocha);
  await import('./extension.test');
  await import('./review.test');

  const failures = await new Promise<number>((resolve) => {
    const runner = mocha.run((count) => {
      writeFileSync(path.join(results, 'counts.json'), JSON.stringify(runner.stats));
      resolve(count);
    });
    runner.on('pass', (test) => report(`  ✔ ${test.fullTitle()}`));
    runner.on('fail', (test, error) => report(`  ✖ ${test.fullTitle()}\n${error.stack}`));
  });
  if (failures > 0) throw new Error(`${failures} failed`);
}
