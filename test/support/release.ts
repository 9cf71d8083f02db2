// The project of test/fixtures/release-0.1.0, as that release left it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { unpackTexts } from './archive';
import { CHECKOUT, folderWith, type TestProject } from './project';
import { scratchEnvironment, writeFiles } from './scratch';

export const RELEASE_FIXTURE = path.join(CHECKOUT, 'test', 'fixtures', 'release-0.1.0');

/** The user's own settings, before they connected. */
export const OWN_SETTINGS = {
  '.claude/settings.local.json': '{\n  "permissions": {\n    "allow": ["Bash(ls *)"]\n  }\n}\n',
  '.codex/config.toml': '# Mine\nmodel = "gpt-6.2-sol"\n',
};

export function repoWithOwnHome() {
  const repo = folderWith();
  repo.env = scratchEnvironment();
  repo.git('init', '-q');
  return repo;
}

/** What depends on where the project is. */
export function placeholdersOf({ dir, env }: TestProject) {
  return Object.entries({
    '{{PROJECT}}': dir,
    '{{PROJECT_SLUG}}': dir.replace(/[^a-zA-Z0-9]/g, '-'),
    '{{PROJECT_HASH}}': createHash('sha256').update(dir).digest('hex').slice(0, 12),
    '{{HOME}}': env.HOME ?? '',
  });
}

export function releasedProject() {
  const repo = repoWithOwnHome();
  const read = (name: string) => {
    const archive = readFileSync(path.join(RELEASE_FIXTURE, name), 'utf8');
    return unpackTexts(placeholdersOf(repo).reduce((text, [mark, value]) => text.replaceAll(mark, value), archive));
  };
  for (const [name, input] of Object.entries(read('objects.txt'))) {
    const [type = '', id] = name.split(' ');
    const args = type === 'tree' ? ['mktree', '--missing'] : ['hash-object', '-w', '--stdin', '-t', type];
    assert.equal(execFileSync('git', args, { cwd: repo.dir, env: repo.env, input, encoding: 'utf8' }).trim(), id);
  }
  repo.write(read('project.txt'));
  writeFiles(repo.env.HOME ?? '', read('home.txt'));
  chmodSync(repo.path('init.sh'), 0o755);
  repo.git('reset', '-q');
  return repo;
}
