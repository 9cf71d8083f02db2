// Finds the documents that say what a project is meant to do. It lists a few folders, and walks no tree.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { collectProblem } from '../../base/errors';
import { resolveInside } from '../../base/paths';
import { readTextFile } from '../../base/text-file';
import type { Project } from '../../git/project';
import { ownerOf } from '../../notes/features/other-tools';
import type { Status } from '../status';

const MOST = 2;
const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md'];
const FOLDERS = ['', 'docs', 'prompts', '.planning', 'memory-bank', 'openspec', '.taskmaster/docs'];
/** `requirements.txt` is pip's. */
const USUAL_NAME =
  /^(?:(?:(?:app|product|project)[-_])?(?:spec|specification|prd)\.(?:md|txt)|(?:requirements|projectbrief)\.md)$/i;
const USUAL_PATH = /^(?:\.planning|openspec)\/project\.md$/i;
/** As in `shop-spec.md` and `prd-shop.md`. */
const TELLING_NAME = /[-_.](?:spec|prd)\.md$|(?:^|\/)prd[-_.][^/]*md$/i;
const SPEC_FOLDER = /(?:^|\/)(?:specs?|prd)$/i;
const SPEC_WORD = /\b(?:spec|specification|PRD|requirements)\b|需求|规格|規格/i;
const DOCUMENT = /`([^`\n]+\.(?:md|txt))`|([\p{L}\p{N}_./-]+\.(?:md|txt))\b/gu;

export async function findSpecs({ project, sources }: Status): Promise<string[]> {
  const { file: list } = sources.features;
  const stateFiles = Object.values(sources).flatMap(({ file }) => file ?? []);
  const folders = new Set([...FOLDERS, ...stateFiles.map((file) => path.posix.dirname(file).replace(/^\.$/, ''))]);
  const listed = (await Promise.all([...folders].map((folder) => filesIn(project, folder)))).flat();
  const telling = listed.filter((file) => TELLING_NAME.test(file));
  const candidates = [
    ...(list !== undefined && ownerOf(list) === 'spec-kit' ? [path.posix.join(list, '..', 'spec.md')] : []),
    ...listed.filter((file) => USUAL_NAME.test(path.posix.basename(file)) || USUAL_PATH.test(file)),
    ...(await namedAsSpec(project)),
    // Several are the specs of single changes, and nothing says which is current.
    ...(telling.length === 1 ? telling : []),
  ];
  // By name, since harnesses keep a second copy of the spec among their prompts.
  const specs = new Map<string, string>();
  for (const file of candidates) {
    const name = path.posix.basename(file).toLowerCase();
    if (specs.size === MOST) break;
    if (!specs.has(name) && !stateFiles.includes(file) && (await hasContent(project, file))) specs.set(name, file);
  }
  return specs.size > 0 ? [...specs.values()] : specFolders(project, listed);
}

/** A folder of documents, as Ralph keeps. RSpec's `spec` has none. */
async function specFolders(project: Project, listed: readonly string[]): Promise<string[]> {
  for (const folder of listed.filter((name) => SPEC_FOLDER.test(name))) {
    const document = (await filesIn(project, folder)).find((file) => file.endsWith('.md'));
    if (document !== undefined && (await hasContent(project, document))) return [`${folder}/`];
  }
  return [];
}

async function filesIn({ root }: Project, folder: string): Promise<string[]> {
  const names = await readdir(path.join(root, folder)).catch(() => []);
  return names.sort().map((name) => path.posix.join(folder, name));
}

/** The documents that the agents' instructions call a spec, in a line that names no other. */
async function namedAsSpec(project: Project): Promise<string[]> {
  const files = await Promise.all(INSTRUCTIONS.map((name) => collectProblem([], () => readTextFile(project, name))));
  const lines = files.flatMap((file) => file?.text.split('\n') ?? []);
  return lines.flatMap((line) => {
    if (line.length > 500 || !SPEC_WORD.test(line)) return [];
    const named = Array.from(line.matchAll(DOCUMENT), ([, quoted, bare = '']) => path.posix.normalize(quoted ?? bare));
    const documents = [...new Set(named)].filter(
      (file) => !/requirements.*\.txt$|^(?:AGENTS|CLAUDE|README)\.md$/i.test(file),
    );
    return documents.length === 1 ? documents : documents.filter((file) => SPEC_WORD.test(file));
  });
}

async function hasContent({ boundary, root }: Project, file: string): Promise<boolean> {
  const stats = await resolveInside(boundary, root, file)
    .then((real) => stat(real))
    .catch(() => undefined);
  return stats !== undefined && stats.isFile() && stats.size > 0;
}
