// Guesses a project's check and set-up commands from the files in its folder. It runs nothing.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { textOf } from '../adapters/common/files';
import { at, stringAt, tryParse } from '../base/json';
import { foldersUp } from '../base/paths';
import { readTextFile, type ProjectLocation } from '../base/text-file';
import { OWN_REPORT } from '../evidence/check-report';

export interface Toolchain {
  check?: string;
  setup?: string;
}

const NODE_LOCKS = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['pnpm-workspace.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
  ['package-lock.json', 'npm'],
] as const;

const PYTEST = `pytest --junitxml=${OWN_REPORT}`;
/** For a script that only starts a test runner: the flags that add a JUnit report to the usual output. */
const REPORT_FLAGS: [RegExp, string][] = [
  [/^vitest(?: [^&|;<>]*)?$/, `--reporter=default --reporter=junit --outputFile.junit=${OWN_REPORT}`],
  // Node takes no flag after a file name.
  [
    /^node(?: --[\w=./-]+)* --test(?: --[\w=./-]+)*$/,
    `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${OWN_REPORT}`,
  ],
];

/** The first entry whose file exists is used. */
const BY_FILE: [string, Toolchain][] = [
  ['Cargo.toml', { check: 'cargo test --no-fail-fast', setup: 'cargo fetch' }],
  ['go.mod', { check: 'go test -v ./...', setup: 'go mod download' }],
  ['uv.lock', { check: `uv run ${PYTEST}`, setup: 'uv sync' }],
  ['poetry.lock', { check: `poetry run ${PYTEST}`, setup: 'poetry install' }],
  ...['pyproject.toml', 'pytest.ini', 'setup.py', 'tox.ini', 'requirements.txt', 'conftest.py'].map(
    (file): [string, Toolchain] => [file, { check: PYTEST }],
  ),
  ['mvnw', { check: './mvnw test' }],
  ['pom.xml', { check: 'mvn test' }],
  ['gradlew', { check: './gradlew test' }],
  ['.rspec', { check: 'bundle exec rspec', setup: 'bundle install' }],
  ['phpunit.xml', { check: 'vendor/bin/phpunit', setup: 'composer install' }],
  ['mix.exs', { check: 'mix test', setup: 'mix deps.get' }],
  ['Package.swift', { check: 'swift test' }],
  ['deno.json', { check: 'deno test' }],
];

export async function detectToolchain(place: ProjectLocation): Promise<Toolchain> {
  const has = (file: string): boolean => existsSync(path.join(place.root, file));
  const read = async (file: string): Promise<string> =>
    (await readTextFile(place, file).catch(() => undefined))?.text ?? '';

  const manifest = tryParse(await read('package.json'));
  const folders = [...foldersUp(place.root, place.boundary)];
  const manager = packageManager(folders);
  // `npm init` writes a test script that only fails.
  const script = ['test', 'check'].find(
    (name) => !(stringAt(manifest, 'scripts', name) ?? 'no test specified').includes('no test specified'),
  );
  const node =
    manifest === undefined
      ? {}
      : {
          check: script && scriptCommand(manager, script, stringAt(manifest, 'scripts', script) ?? ''),
          setup: `${manager} install`,
        };
  const makefile = await read('Makefile');
  const target = ['check', 'test'].find((name) => new RegExp(`^${name}:`, 'm').test(makefile));

  const testFiles = await readdir(path.join(place.root, 'tests')).catch(() => []);
  const guesses: (Toolchain | undefined)[] = [
    node,
    { check: target && `make ${target}` },
    BY_FILE.find(
      ([file]) => has(file) || (file === 'uv.lock' && has('pyproject.toml') && folders.some(isUvWorkspace)),
    )?.[1],
    testFiles.some((name) => /^test_.*\.py$/.test(name)) ? { check: PYTEST } : undefined,
  ];
  return { check: guesses.find((guess) => guess?.check)?.check, setup: guesses.find((guess) => guess?.setup)?.setup };
}

/** A package has no lock file of its own: the workspace above it says which manager to use. */
function packageManager(folders: readonly string[]): string {
  for (const [depth, folder] of folders.entries()) {
    const has = (file: string): boolean => existsSync(path.join(folder, file));
    const manifest = tryParse(textOf(path.join(folder, 'package.json')));
    if (depth > 0 && at(manifest, 'workspaces') === undefined && !has('pnpm-workspace.yaml')) continue;
    const declared = /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(stringAt(manifest, 'packageManager') ?? '')?.[0];
    const manager = declared ?? NODE_LOCKS.find(([lock]) => has(lock))?.[1];
    if (manager !== undefined) return manager;
  }
  return 'npm';
}

function isUvWorkspace(folder: string): boolean {
  return /^\[tool\.uv\.workspace\]/m.test(textOf(path.join(folder, 'pyproject.toml')));
}

function scriptCommand(manager: string, name: string, script: string): string {
  const command = `${manager} ${name === 'test' && manager !== 'bun' ? 'test' : `run ${name}`}`;
  const flags = /reporter| -- /.test(script)
    ? undefined
    : REPORT_FLAGS.find(([runner]) => runner.test(script.trim()))?.[1];
  return flags === undefined ? command : `${command}${manager === 'npm' ? ' --' : ''} ${flags}`;
}
