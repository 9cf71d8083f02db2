import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { ADD, ApiRun, bash, following } from '../support/api-run';
import { bareFiles, featureList } from '../support/calculator';
import { Service } from '../support/model/service';
import { TestProject } from '../support/project';

describe('a repair in a run @slow', () => {
  let service: Service;
  beforeEach(async () => (service = await new Service().start()));
  afterEach(() => service.stop());

  for (const [what, then] of [
    ['says that it is done', { text: 'Done.' }],
    ['is cut short', { text: 'Next I', stop: 'model_context_window_exceeded' }],
    ['damages the list', bash('sh -c "rm feature_list.json"')],
  ] as const) {
    it(`does not count if it deletes the test that fails, and ${what}`, async () => {
      service.model = following(function* ({ role }) {
        yield role === 'coder' ? ADD : bash('sh -c "rm tests/late.sh"');
        if (role === 'repairer') yield then;
      });
      const run = new ApiRun(service, {
        ...bareFiles(featureList(['add', 'sub'])),
        '.baton/config.json': '{"check": "sh check.sh"}\n',
        'check.sh':
          'p=0; f=0; for t in tests/*; do sh $t && p=$((p+1)) || f=$((f+1)); done; echo "$p passed, $f failed"\n',
        'tests/always.sh': 'true\n',
        // It passes before the first feature and with it, and fails from then on.
        'tests/late.sh': 'echo >> checks.log; test $(wc -l < checks.log) -le 2\n',
        '.gitignore': 'checks.log\n',
      });
      const { branch, worktree, log } = await run.play('--max-sessions', '2');
      assert.match(readFileSync(log, 'utf8'), /Attempt 1 failed: The check now runs 1 tests, and ran 2 before/);
      assert.ok(run.repo.filesIn(branch).includes('tests/late.sh'));
      assert.ok(new TestProject(worktree).has('tests/late.sh'));
    });
  }
});
