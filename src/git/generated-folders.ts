// Finds the dependency and build folders that `.gitignore` forgot.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../base/paths';
import { fromProject, type Repository } from './repository';
import { ask } from './run';

/** Tools put these into the folders that they make. */
const MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG', 'conda-meta', 'CMakeCache.txt'];
const NEVER_SOURCE =
  /^(?:node_modules|bower_components|jspm_packages|site-packages|__pycache__|.+\.egg-info|htmlcov|Pods|DerivedData|storybook-static|playwright-report|zig-out|\.(?:cache|vite|vercel|netlify|wrangler|serverless|expo|astro|docusaurus|zig-cache|ipynb_checkpoints|venv|tox|next|nuxt|output|svelte-kit|angular|turbo|parcel-cache|pnpm-store|nyc_output|gradle|terraform|dart_tool|build|stack-work|(?:pytest|mypy|ruff)_cache))$/;
/** These are also names for source, so they count only at the top of a project or of a package. */
const OFTEN_OUTPUT = /^(?:dist|build|_build|out|target|coverage|vendor|venv|deps|obj|_site|test-results)$/;
export const MANIFEST =
  /^(?:package\.json|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|pyproject\.toml|setup\.py|composer\.json|Gemfile|mix\.exs|pubspec\.yaml|CMakeLists\.txt|.+\.(?:cs|fs|vb)proj)$/;

/** Those that hold one of the `added` files and no committed one. A folder in which an agent has `written` by hand is source. */
export async function generatedFolders(
  repo: Repository,
  added: readonly string[],
  written: readonly string[],
): Promise<Set<string>> {
  const root = path.join(repo.top, repo.prefix);
  const handWritten = new Set(written.flatMap(parentsOf));
  const isBeside = (folder: string, pattern: RegExp): boolean =>
    existsSync(path.join(root, folder)) &&
    readdirSync(path.join(root, folder, '..')).some((name) => pattern.test(name));
  const looksGenerated = (folder: string): boolean => {
    const name = path.posix.basename(folder);
    if (NEVER_SOURCE.test(name) || MARKERS.some((marker) => existsSync(path.join(root, folder, marker)))) return true;
    if (handWritten.has(folder)) return false;
    if (name === 'bin') return isBeside(folder, /\.(?:cs|fs|vb)proj$/);
    return OFTEN_OUTPUT.test(name) && (name === folder || isBeside(folder, MANIFEST));
  };
  const isCommitted = async (folder: string): Promise<boolean> =>
    (await ask(['cat-file', '-e', `HEAD:${fromProject(repo, folder)}`], { cwd: repo.top })) !== undefined;

  const [generated, seen] = [new Set<string>(), new Set<string>()];
  // A project that commits its dependencies has folders of any name inside them.
  const vendored = new Set<string>();
  for (const file of added) {
    for (const folder of parentsOf(file)) {
      if (!seen.has(folder) && looksGenerated(folder)) ((await isCommitted(folder)) ? vendored : generated).add(folder);
      seen.add(folder);
      if (generated.has(folder) || (vendored.has(folder) && /(?:^|\/)(?:vendor|node_modules)$/.test(folder))) break;
    }
  }
  return generated;
}
