// Leaves out the parts of libraries that Baton never uses, but that a class refers to, so that esbuild must keep them.
// The build fails if a library starts to import another name from one of them.

/** For what a library never calls. If it does, the error says where to look. */
const absent = (/** @type {string[]} */ ...names) =>
  names
    .map((name) => `export function ${name}() { throw new Error('${name} is not bundled: see unused-modules.mjs'); }`)
    .join('\n');

/** For what a library creates in a constructor, and then leaves alone. */
const empty = (/** @type {string} */ name) => `export class ${name} {}`;

/** The replacement of each file in `node_modules`. */
const UNUSED = {
  // Baton has its own tool loop and threads.
  '@anthropic-ai/sdk/lib/tools/BetaToolRunner.mjs': absent('BetaToolRunner'),
  '@anthropic-ai/sdk/lib/threads/BetaMessageThread.mjs': absent('BetaMessageThread'),
  '@anthropic-ai/sdk/lib/internal/threads/ThreadState.mjs': absent('ThreadState'),
  // Baton always gives the client a key.
  '@anthropic-ai/sdk/lib/credentials/credential-chain.mjs': absent(
    'defaultCredentials',
    'resolveCredentialsFromConfig',
  ),
  '@anthropic-ai/sdk/lib/credentials/token-cache.mjs': absent('TokenCache'),
  // markdown-it's `linkify` option is off.
  'linkify-it/build/index.mjs': empty('LinkifyIt'),
};

/** @type {import('esbuild').Plugin} */
export const withoutUnusedModules = {
  name: 'without unused modules',
  setup(bundler) {
    // With DEBUG set, a proxy agent would print a request's headers, which have the key and the proxy's login.
    bundler.onResolve({ filter: /^debug$/ }, ({ importer }) =>
      importer.includes('proxy-agent') ? { path: 'debug', namespace: 'silent' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'silent' }, () => ({ contents: 'module.exports = () => () => {};' }));
    bundler.onLoad({ filter: /node_modules/ }, ({ path: file }) => {
      const contents = UNUSED[file.replaceAll('\\', '/').replace(/^.*node_modules\//, '')];
      return contents === undefined ? undefined : { contents };
    });
  },
};
