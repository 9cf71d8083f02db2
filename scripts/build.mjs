// Bundles the extension and the command line into dist/, with the licences of the libraries that they include.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { withoutUnusedModules } from './unused-modules.mjs';

/**
 * Modules that are loaded on first use, each from a file of a fixed name, which a running command still finds after an
 * update. Those that wrap a library have their own copy of what they import, so no class may cross to or from them.
 */
const LAZY = {
  'src/agent/mcp/sdk.ts': 'mcp.js',
  'src/base/codecs.ts': 'codecs.js',
  'src/cli/main.ts': 'commands.js',
  'src/cli/show-brief.ts': 'brief.js',
  'src/cli/show-recall.ts': 'recall.js',
  'src/evidence/results/junit.ts': 'junit.js',
  'src/git/porcelain.ts': 'git.js',
  'src/recall/rank.ts': 'search.js',
  'src/notes/outline/markdown.ts': 'markdown.js',
  'src/anthropic/sdk.ts': 'claude.js',
};

/** Those of them that share code with the editor, in files named `core-HASH.js`. */
const SHARING = ['commands.js', 'brief.js', 'recall.js'];
const MODULES = 'out/modules';

/** @type {import('esbuild').Plugin} */
const lazyBundles = {
  name: 'lazy bundles',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ kind, resolveDir, path: name }) => {
      const [, file] =
        Object.entries(LAZY).find(([source]) => path.resolve(source) === path.resolve(resolveDir, `${name}.ts`)) ?? [];
      return kind !== 'import-statement' && file ? { path: `./${file}`, external: true } : undefined;
    });
  },
};

/** Their functions load them on first use, which saves a hook and `baton context` some milliseconds. */
const SLOW_MODULES = [
  'node:child_process',
  'node:crypto',
  'node:fs/promises',
  'node:timers/promises',
  'node:util',
  'node:buffer',
  'node:url',
];

/**
 * Every file that imports one of Node's modules, or `vscode`, would otherwise require it anew and copy its
 * exports, which slows the start.
 * @type {import('esbuild').Plugin}
 */
const requiredOnce = {
  name: 'required once',
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:node:|vscode$)/ }, ({ kind, namespace, path: name }) =>
      kind === 'import-statement' && namespace === 'file' ? { path: name, namespace: 'once' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'once' }, async ({ path: name }) => {
      if (SLOW_MODULES.includes(name)) {
        const functions = Object.entries(await import(name)).filter(([, value]) => typeof value === 'function');
        const wrap = ([key]) => `export const ${key} = (...args) => require('${name}').${key}(...args);`;
        return { contents: functions.map(wrap).join('\n') };
      }
      // Named exports need no copy, and only these two are imported whole.
      const isWanted = (/** @type {string} */ key) => key !== 'default' || ['node:path', 'node:os'].includes(name);
      const names =
        name === 'vscode'
          ? '*'
          : `{ ${Object.keys(await import(name))
              .filter(isWanted)
              .join()} }`;
      return { contents: `export ${names} from '${name}';` };
    });
  },
};

/** A hook or a status line has nothing else to do while it reads, and starting Node's thread pool would double its time. */
const BLOCKING_READS = {
  readFile: 'readFileSync',
  readdir: 'readdirSync',
  readlink: 'readlinkSync',
  realpath: 'realpathSync.native',
  stat: 'statSync',
};

/** @type {import('esbuild').Plugin} */
const blockingReads = {
  name: 'blocking reads',
  setup(bundler) {
    // @vscode/l10n requires the module at once, though only for a bundle that it is given as a URI.
    bundler.onResolve({ filter: /^(?:node:)?fs\/promises$/ }, ({ path: name }) => ({
      path: name,
      namespace: 'blocking',
    }));
    bundler.onLoad({ filter: /./, namespace: 'blocking' }, async ({ path: name }) => {
      const functions = name.startsWith('node:')
        ? Object.entries(await import(name)).filter(([, value]) => typeof value === 'function')
        : [];
      const wrap = ([key]) =>
        `export const ${key} = async (...args) => require('node:fs').${BLOCKING_READS[key] ?? `promises.${key}`}(...args);`;
      return { contents: functions.map(wrap).join('\n') };
    });
  },
};

const PARSERS = 'src/base/parsers.ts';

/** @type {import('esbuild').Plugin} */
const lazyParsers = {
  name: 'lazy parsers',
  setup(bundler) {
    bundler.onLoad({ filter: /base.parsers\.ts$/ }, ({ path: file }) => {
      const names = readFileSync(file, 'utf8').match(/\w+(?= \} from)/g) ?? [];
      const wrap = (/** @type {string} */ name) =>
        `export const ${name} = (...args) => require('./parsers.js').${name}(...args);`;
      return { contents: names.map(wrap).join('\n') };
    });
  },
};

/**
 * iconv-lite does not mark its codecs as free of side effects, so those that nothing imports would be bundled too.
 * @type {import('esbuild').Plugin}
 */
const usedCodecsOnly = {
  name: 'used codecs only',
  setup(bundler) {
    bundler.onLoad({ filter: /iconv-lite.*index-codecs\.js$/ }, ({ path: file }) => ({
      contents: readFileSync(file, 'utf8').replaceAll('= codec(', '= /* @__PURE__ */ codec('),
    }));
  },
};

const common = {
  bundle: true,
  platform: /** @type {const} */ ('node'),
  target: 'node20',
  minify: true,
  sourcemap: true,
  metafile: /** @type {const} */ (true),
  loader: /** @type {const} */ ({ '.md': 'text' }),
  // jsonc-parser's main build requires its parts in a way that a bundler cannot follow.
  mainFields: ['module', 'main'],
  plugins: [lazyBundles, usedCodecsOnly, withoutUnusedModules],
  alias: { '@modelcontextprotocol/server/_shims': './src/agent/mcp/platform.ts' },
  // `require` starts faster than the loader that `import()` needs.
  supported: { 'dynamic-import': false },
};

/** @param {boolean} isSharing */
const lazy = (isSharing) => Object.entries(LAZY).filter(([, file]) => SHARING.includes(file) === isSharing);

/** What one build has cached must not be read by another. */
function hashOfSource() {
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const files = ['package.json', ...sources.sort().map((name) => path.join('src', name))];
  return files.reduce((hash, file) => hash.update(readFileSync(file)), createHash('sha256')).digest('hex');
}

const sameBuild = { 'process.env.BATON_BUILD': JSON.stringify(hashOfSource()) };

/** The editor and the commands share the core. esbuild splits only ES modules, so those are converted afterwards. */
async function buildFrontEnds() {
  const split = await build({
    ...common,
    entryPoints: [
      { in: 'src/editor/extension.ts', out: 'extension' },
      { in: 'src/editor/history-worker.ts', out: 'history-worker' },
      ...lazy(true).map(([source, file]) => ({ in: source, out: path.basename(file, '.js') })),
    ],
    supported: {},
    define: sameBuild,
    outdir: MODULES,
    format: 'esm',
    splitting: true,
    chunkNames: 'core-[hash]',
    external: ['vscode'],
    plugins: [lazyBundles, requiredOnce],
  });
  await build({
    ...common,
    plugins: [],
    alias: {},
    bundle: false,
    entryPoints: [`${MODULES}/*.js`],
    outdir: 'dist',
    format: 'cjs',
  });
  return split;
}

for (const folder of ['dist', MODULES]) rmSync(folder, { recursive: true, force: true });
const results = await Promise.all([
  buildFrontEnds(),
  build({
    ...common,
    entryPoints: ['src/cli/entry.ts'],
    outfile: 'dist/cli.js',
    plugins: [lazyBundles, requiredOnce],
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({
    ...common,
    entryPoints: { hook: 'src/cli/hook.ts', context: 'src/cli/show-context.ts' },
    outdir: 'dist',
    define: sameBuild,
    external: ['./parsers.js'],
    plugins: [lazyBundles, lazyParsers, blockingReads, requiredOnce],
  }),
  // Connect copies it into a project, where people read it.
  build({
    entryPoints: ['plugin/hooks/relay.ts'],
    outfile: 'dist/claude-mod.js',
    metafile: true,
  }),
  build({ ...common, entryPoints: [PARSERS], outdir: 'dist', plugins: [lazyBundles, blockingReads, requiredOnce] }),
  // OpenCode and Kilo load it from the stable copy of the command line.
  build({ ...common, entryPoints: ['src/adapters/opencode/plugin/main.ts'], outfile: 'dist/opencode.js' }),
  ...lazy(false).map(([source, file]) =>
    // fdir gives `import.meta.url`, which CommonJS lacks, to `createRequire`.
    build({ ...common, entryPoints: [source], outfile: `dist/${file}`, define: { 'import.meta.url': '__filename' } }),
  ),
]);

// esbuild leaves other characters in templates and patterns, but V8 reads and stores ASCII in half the time and space.
for (const file of ['dist/hook.js', 'dist/context.js']) {
  const escape = (/** @type {string} */ char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\x80-\uffff]/g, escape));
}
// Node would otherwise parse the whole manifest at each start.
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const libraries = [...new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []))].sort();
const notices = libraries.map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = licence
    ? readFileSync(`${folder}/${licence}`, 'utf8')
    : `Licence: ${JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')).license}\n`;
  return `${folder.replace(/^.*node_modules\//, '')}\n\n${text}`;
});
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));
