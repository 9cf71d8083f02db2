// What Baton writes is checked with the real Prettier.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { clearConfigCache, format, getFileInfo, resolveConfig, type Options } from 'prettier';
import { CONNECTORS } from '../../src/adapters/registry';
import { withSetting } from '../../src/base/config';
import { DEFAULT_FORMATTING, type Formatting } from '../../src/base/formatting';
import { parseJsonc } from '../../src/base/jsonc';
import { openProject } from '../../src/git/project';
import { addFeature, setPasses } from '../../src/notes/features/edit';
import { readFeatures } from '../../src/notes/features/read';
import { TEMPLATE_LANGUAGES, templateOf } from '../../src/notes/templates';
import { recordFeature } from '../../src/notes/write';
import { applyNote } from '../support/notes';
import { repoWith, type TestProject } from '../support/project';
import { seeded } from '../support/random';
import { contentsOf } from '../support/work-tree';

const SETTINGS = '.claude/settings.local.json';

/** Each file that Prettier knows, as `prettier --write .` would leave it. */
async function formattedFiles(repo: TestProject, overrides: Options = {}) {
  const files: Record<string, string> = {};
  await clearConfigCache();
  for (const name of Object.keys(contentsOf(repo.dir))) {
    const filepath = repo.path(name);
    if (!(await getFileInfo(filepath, { resolveConfig: false })).inferredParser) continue;
    const options = await resolveConfig(filepath, { editorconfig: true });
    files[name] = await format(repo.read(name), { ...options, ...overrides, filepath });
  }
  assert.ok('README.md' in files);
  return files;
}

async function assertFormatted(repo: TestProject, overrides?: Options) {
  for (const [name, text] of Object.entries(await formattedFiles(repo, overrides))) {
    assert.equal(repo.read(name), text, name);
  }
}

async function formattedRepo(files: Record<string, string>) {
  const repo = repoWith(files);
  return repo.write(await formattedFiles(repo)).commit('Format');
}

function connectBoth(repo: TestProject, verb = 'connect') {
  for (const agent of ['claude', 'codex']) repo.ok(verb, agent);
}

describe('a project that checks its formatting @slow', () => {
  const shared = {
    '.mcp.json': '{ "mcpServers": {} }',
    '.codex/hooks.json': '{}',
    [SETTINGS]: '{\n"permissions": { "allow": ["Bash(npm run build:*)", "Bash(npm test:*)"] } }',
  };
  const projects: Record<string, Record<string, string>> = {
    'Prettier’s defaults': {},
    'settings of its own': shared,
    'a wide .prettierrc': { ...shared, '.prettierrc': '{ "printWidth": 140, "tabWidth": 4, "bracketSpacing": false }' },
    'YAML with overrides': {
      ...shared,
      '.prettierrc.yaml':
        '# tabWidth: 8\noverrides:\n  - files: "*.ts"\n    options:\n      tabWidth: 3\nprintWidth: 140\n',
    },
    'a script': { ...shared, 'prettier.config.mjs': 'export default { useTabs: true, printWidth: 140 };\n' },
    'an override in package.json': {
      'package.json': '{ "prettier": { "overrides": [{ "files": "*.{json,yml}", "options": { "tabWidth": 3 } }] } }',
    },
    'CRLF in .editorconfig': {
      '.editorconfig': '[*]\nend_of_line = crlf\nindent_size = 4\n\n[*.json]\nindent_style = tab\n',
    },
  };
  for (const [name, files] of Object.entries(projects)) {
    it(`with ${name} stays green through Initialize and Connect, and Disconnect undoes each byte`, async () => {
      const repo = await formattedRepo(files);
      repo.ok('init', '--check', 'npm test');
      const project = await openProject(repo.dir);
      await recordFeature(project, { title: 'Refund', steps: ['Ask', 'See the money'] });
      await recordFeature(project, {
        title: 'Page',
        steps: ['Open the list of orders '.repeat(3), 'Scroll '.repeat(5)],
      });
      repo.commit();
      connectBoth(repo);
      await assertFormatted(repo);
      assert.deepEqual(repo.json('connect', 'claude').files, []);
      connectBoth(repo, 'disconnect');
      assert.equal(repo.git('status', '--porcelain', '--ignored'), '');
    });
  }

  it('gets files that no width reformats, unless they are to be shared', async () => {
    const repo = repoWith();
    repo.ok('init');
    connectBoth(repo);
    for (const printWidth of [50, 200]) await assertFormatted(repo, { printWidth });
  });

  it('is followed by its package.json where no settings tell, and has none of its code run', () => {
    const repo = repoWith({
      'package.json': '{\r\n\t"name": "shop"\r\n}\r\n',
      '.prettierrc.cjs': 'require("fs").writeFileSync("ran", "");\n',
    });
    repo.ok('init', '--check', 'npm test');
    connectBoth(repo);
    for (const file of ['.mcp.json', SETTINGS, '.codex/hooks.json', '.baton/config.json']) {
      assert.match(repo.read(file), /^\{\r\n(?:\t+\S.*\r\n)+\}\r\n$/, file);
    }
    assert.deepEqual([repo.has('ran'), repo.read('init.sh').includes('\r')], [false, false]);
  });

  it('stays green in private mode, whose files git hides but the formatter sees', async () => {
    const repo = await formattedRepo({
      '.prettierrc': 'tabWidth: 4\n',
      '.baton/config.json': '{}',
      'PROGRESS.md': '# Ours\n',
    });
    repo.ok('init', '--private', '--check', 'npm test');
    connectBoth(repo);
    await assertFormatted(repo);
  });

  it('gives its line ends to notes that a handoff or a decision creates', async () => {
    const repo = await formattedRepo({ '.prettierrc': '{ "endOfLine": "crlf" }' });
    repo.ok('handoff', '--next', 'Refund');
    repo.ok('decide', 'Keep cents', '--why', 'Floats round');
    await assertFormatted(repo);
  });

  it('gives a package of a monorepo the settings from above it', async () => {
    const repo = await formattedRepo({ '.prettierrc': 'tabWidth: 4\n', 'api/index.md': '# API\n' });
    repo.ok('-C', 'api', 'init', '--check', 'npm test');
    assert.equal(repo.read('api/.baton/config.json'), '{\n    "check": "npm test"\n}\n');
  });

  for (const language of TEMPLATE_LANGUAGES) {
    it(`stays green through notes, decisions and handoffs in ${language}`, async () => {
      const repo = await formattedRepo({
        'AGENTS.md': '# Rules\n\n- Be kind\n',
        'CLAUDE.md': '# Mine\n\n- Be brief\n',
      });
      repo.ok('init', '--lang', language, '--check', 'node -e 0');
      const commands = [
        ['note', '--goal', 'Sell shoes', '--next', 'Page orders', '--next', 'Refund', '--next', 'Ship'],
        ['decide', 'Use cursors', '--why', 'Orders arrive', '--rejected', 'Offsets', '--constraint', 'Stable order'],
        ['handoff', '-m', 'Page orders', '--why', 'Lists are long', '--done', 'Page orders', '--doing', 'Refund'],
        ['decide', 'Keep cents', '--why', 'Floats round'],
        ['note', '--issue', 'Empty pages fail', '--lesson', 'Never migrate twice', '--goal', 'Sell boots'],
        ['handoff', '-m', 'Refund', '--done', 'Refund', '--done', 'Ship', '--drop', 'Empty pages fail'],
      ];
      for (const [index, command] of commands.entries()) {
        repo.write({ [`src/__step_${index}__.txt`]: 'x' }).ok(...command);
        await assertFormatted(repo);
      }
    });
  }
});

describe('the template of the notes @slow', () => {
  it('stays formatted through any notes, down to the removal of its last line', async () => {
    const step = fc.constantFrom('Page orders', 'Refund user_id', 'Lint src/*.ts', '# 43', '退款');
    const steps = fc.array(step, { minLength: 1, maxLength: 2 });
    const note = fc.record(
      { done: steps, doing: steps, next: steps, issues: steps, lessons: steps },
      { requiredKeys: [] },
    );
    const property = fc.asyncProperty(
      fc.constantFrom(...TEMPLATE_LANGUAGES),
      fc.array(note),
      async (language, notes) => {
        let text = templateOf('progress', language);
        for (const each of [{ next: ['Ship'] }, { done: ['Ship'] }, ...notes]) {
          text = applyNote('PROGRESS.md', text, each);
          assert.equal(text, await format(text, { parser: 'markdown' }));
        }
      },
    );
    await fc.assert(property, seeded(10, 60));
  });
});

describe('a formatted log', () => {
  it('stays formatted where a label stands above each list', async () => {
    const log = '# Log\n\n## 2026-01-01\n\n**Done:**\n\n- Cart\n\n**Next:**\n\n- Refund\n- Ship\n';
    const text = applyNote('PROGRESS.md', log, { done: ['Refund'] });
    assert.equal(text, await format(text, { parser: 'markdown' }));
  });
});

describe('an edit of formatted JSON', () => {
  const styles = fc
    .record({
      printWidth: fc.integer({ min: 40, max: 130 }),
      tabWidth: fc.constantFrom(2, 4),
      useTabs: fc.boolean(),
      bracketSpacing: fc.boolean(),
      endOfLine: fc.constantFrom('lf' as const, 'crlf' as const),
    })
    .map((options): [Options, Formatting] => [
      { ...options, parser: 'json' },
      {
        indent: options.useTabs ? '\t' : ' '.repeat(options.tabWidth),
        tabWidth: options.tabWidth,
        lineEnd: options.endOfLine === 'lf' ? '\n' : '\r\n',
        width: options.printWidth,
        bracePadding: options.bracketSpacing ? ' ' : '',
      },
    ]);
  const word = fc.string({ unit: fc.constantFrom('a', 'b', '我'), minLength: 1, maxLength: 24, size: 'max' });
  const words = fc.array(word, { maxLength: 4 });
  const some = (model: Record<string, fc.Arbitrary<unknown>>) => fc.record(model, { requiredKeys: [] });
  /** Prettier keeps an object spread if its first line is, so this gives both kinds. */
  const written = (values: fc.Arbitrary<unknown>) =>
    fc.tuple(values, fc.array(fc.boolean(), { minLength: 12 })).map(([value, breaks]) => {
      let index = 0;
      return JSON.stringify(value).replaceAll('{"', (start) => (breaks[index++] ? '{\n"' : start));
    });
  const files = CONNECTORS.flatMap((connector) => connector.files.filter(({ name }) => name.endsWith('.json')));

  it('by Connect stays formatted, and is undone to the byte', async () => {
    const settings = some({
      permissions: some({ allow: words, deny: words }),
      hooks: some({ Stop: fc.array(some({ matcher: word, if: word }), { maxLength: 2 }) }),
      mcpServers: some({ db: some({ command: word, args: words }) }),
      enabledMcpjsonServers: words,
      ports: fc.array(fc.nat(9999), { maxLength: 24, size: 'max' }),
    });
    const property = fc.asyncProperty(
      written(settings),
      styles,
      fc.constantFrom(...files),
      fc.boolean(),
      async (source, [options, formatting], file, isPortable) => {
        const old = await format(source, options);
        const { text, added } = file.add(old, { isPortable, formatting, earlier: [] });
        assert.equal(text, await format(text, options));
        assert.equal(file.add(text, { isPortable, formatting, earlier: added }).text, text);
        assert.equal(file.remove(text, added), old);
      },
    );
    await fc.assert(property, seeded(50, 400));
  });

  it('of the feature list or the config stays formatted', async () => {
    const list = fc.array(fc.record({ description: word, steps: words, passes: fc.boolean() }), { maxLength: 3 });
    const config = some({ files: some({ progress: word }), copyIgnored: words });
    const property = fc.asyncProperty(
      written(list),
      written(config),
      styles,
      words,
      async (features, settings, [options, formatting], steps) => {
        const added = addFeature('f', await format(features, options), { title: 'New', steps }, formatting);
        const [first] = readFeatures(added, parseJsonc('f', added))?.items ?? [];
        assert.ok(first);
        const edited = [
          added,
          setPasses('f', added, first, false, formatting),
          withSetting(await format(settings, options), ['files', 'features'], steps.join(), formatting),
        ];
        for (const text of edited) assert.equal(text, await format(text, options));
      },
    );
    await fc.assert(property, seeded(40, 300));
  });

  it('follows a file that gives each element a line', () => {
    const stringify = (value: unknown) => `${JSON.stringify(value, null, 4)}\n`;
    const entry = (description: string) => ({ description, steps: ['Ask'], passes: false });
    const text = addFeature('f', stringify([entry('A')]), { title: 'B', steps: ['Ask'] }, DEFAULT_FORMATTING);
    assert.equal(text, stringify([entry('A'), entry('B')]));
  });

  it('gives an empty object its blank space back', () => {
    for (const old of ['{\n}\n', '{ }', '{\n  "hooks": {\n  },\n  "permissions": { "allow": [ ] }\n}\n']) {
      for (const file of files) {
        const { text, added } = file.add(old, { isPortable: false, formatting: DEFAULT_FORMATTING, earlier: [] });
        assert.equal(file.remove(text, added), old);
      }
    }
  });
});
