// What real test runners printed and reported. `test/fixtures/runners/record.sh` made the files.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { CHECKOUT, type TestProject } from './project';

export const REPLAY = 'sh ../replay/run';

export function recorded(name: string, root = '/project') {
  const file = path.join(CHECKOUT, 'test', 'fixtures', 'runners', name);
  const read = (extension: string) => readFileSync(file + extension, 'utf8').replaceAll('/project', root);
  const [, command = '', output = '', status] = /^\$ (.*)\n([^]*)\nexit (\d+)\n$/.exec(read('.txt')) ?? [];
  assert.ok(status, name);
  return { command, output, exitCode: Number(status), xml: existsSync(`${file}.xml`) ? read('.xml') : undefined };
}

/** Makes `REPLAY` act as the runner did, and changes the code as well. Its report is `report.xml`. */
export function replay(project: TestProject, name: string, { text = true, report = false } = {}) {
  const { output, exitCode, xml } = recorded(name, project.dir);
  return project.write({
    'code.js': `// ${name}\n`,
    '../replay/output': text ? output : '',
    '../replay/report': xml ?? '',
    '../replay/run': `cat ../replay/output; ${report && xml ? 'cat ../replay/report >report.xml;' : ''} exit ${exitCode}`,
  });
}
