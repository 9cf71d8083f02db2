// Distinguishes a command that could not run because something is not installed from a command that found a bug. The
// output only suggests what is missing. The project's manifests and folders confirm it.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { unicodeDecoder } from '../../base/encoding';
import { at, isRecord, tryParse } from '../../base/json';
import { msg, type Text } from '../../base/message';
import { foldersUp, isInside } from '../../base/paths';
import { isCommandNotFound, type ShellResult } from '../../base/shell';
import { withoutColour } from '../../base/text';

const MISSING_PROGRAM =
  /(?:\b(?:ba|da|z)?sh|\.sh|\benv|\bmake(?:\[\d+\])?): (?:(?:line )?\d+: )?['‘]?([^:\n'’]+)['’]?: (?:(?:command )?not found|No such file or directory)$|'(.+)' is not recognized as an internal|\bCommand "(.+)" not found|\bcommand not found: (\S+)|Failed to spawn: `(.+)`/gim;
const MISSING_MODULE =
  /(?:Cannot find (?:module|package)|Failed to resolve import|Could not resolve|Failed to load url) ['"]?([^\s'"]+)/g;
const MISSING_PYTHON_MODULE = /python[\w.]*: No module named (\w+)$|No module named '(\w+)'/gm;
/** What package managers print when dependencies are missing. */
const NOT_INSTALLED =
  /node_modules missing, did you mean to install|Couldn't find the node_modules state file|npx canceled due to missing packages|^npm (?:error|ERR!) could not determine executable|Run `bundle install` to install missing/m;
const INSTALL_FOLDER = /(?:^|[\\/])(?:node_modules|\.?venv|vendor)[\\/]/;
const PYTHON_MANIFESTS = [
  'pyproject.toml',
  'requirements.txt',
  'requirements-dev.txt',
  'setup.py',
  'setup.cfg',
  'Pipfile',
];
const PYTHON_RUNNERS = ['pytest', 'tox', 'nox', 'coverage', 'mypy', 'ruff'];

/** Why a failed command could not run. Undefined if the code caused the failure. */
export function missingTool(
  command: string,
  result: Pick<ShellResult, 'exitCode' | 'output'>,
  testsSeen: boolean,
  root: string,
): Text | undefined {
  const output = withoutColour(result.output).replaceAll('\r', '');
  const named = (pattern: RegExp): string[] => [
    ...new Set(Array.from(output.matchAll(pattern), (match) => match.slice(1).join(''))),
  ];
  const packages = declaredPackages(root, output);
  const isAbsent = (name: string): boolean => packages.get(name) === false;
  const module =
    named(MISSING_MODULE)
      .map((name) => ({ name: packageOf(name), isPath: INSTALL_FOLDER.test(name) && !testsSeen }))
      .find(({ name, isPath }) => isPath || isAbsent(name))?.name ??
    named(MISSING_PYTHON_MODULE).find((name) => isPythonDependency(root, name));
  if (module !== undefined) return msg`${module} is not installed`;
  // npx downloads any package of that name, which is not the project's version and may be unrelated.
  const lacksSome = [...packages.values()].includes(false);
  const fetched = /(?:^|^[>$] |&& )(?:\w+=\S* )*(?:npx|bunx|npm exec) (?:-\S* )*([\w-]+)(?=\s|$)/m.exec(
    `${command}\n${output}`,
  )?.[1];
  const hasProgram = (folder: string): boolean => existsSync(path.join(folder, 'node_modules', '.bin', fetched ?? ''));
  if (fetched !== undefined && lacksSome && ![...foldersUp(root)].some(hasProgram)) {
    return msg`${fetched} is not installed`;
  }
  if (testsSeen) return undefined;

  const programs = named(MISSING_PROGRAM);
  // If one of the project's own scripts is missing, the code is at fault.
  const tools = programs.filter(
    (name) => !/^\S*[\\/]\S*$/.test(name) || INSTALL_FOLDER.test(name) || !isInside(root, path.resolve(root, name)),
  );
  // pnpm and make turn the shell's 127 into an exit code of their own.
  const isWrapped =
    /ELIFECYCLE|ERR_PNPM_|^npm \S+ code 127$|^make.*Error 127$|^error Command "|Failed to spawn|^command not found/im.test(
      output,
    );
  const isNotFound = isCommandNotFound(result);
  const lacksTool = tools.length > 0 && (isWrapped || tools.some(isAbsent) || isNotFound);
  if (programs.length > 0 ? lacksTool : isNotFound) return msg`a command was not found`;
  return lacksSome && NOT_INSTALLED.test(output) ? msg`the dependencies are not installed` : undefined;
}

/** `@scope/name` of `@scope/name/part`, or of a path in node_modules. */
function packageOf(specifier: string): string {
  const rest = specifier.replaceAll('\\', '/').replace(/^.*node_modules\/(?:\.bin\/)?/, '');
  return /^(?:@[^/]+\/)?[^/]*/.exec(rest)?.[0] ?? rest;
}

/** Whether each dependency is installed. Covers the project, and its packages that the output mentions. */
function declaredPackages(root: string, output: string): Map<string, boolean> {
  const mentioned = output
    .split(root + path.sep)
    .slice(1, 200)
    .map((rest) => path.join(root, /^[^\s'":)]*/.exec(rest)?.[0] ?? ''));
  const folders = new Set(
    [root, ...mentioned]
      .filter((file) => !INSTALL_FOLDER.test(path.relative(root, file)))
      .flatMap((file) => [...foldersUp(file)]),
  );
  const packages = new Map<string, boolean>();
  for (const folder of folders) {
    const manifest = tryParse(textOf(path.join(folder, 'package.json')));
    for (const field of ['dependencies', 'devDependencies']) {
      const declared = at(manifest, field);
      for (const name of isRecord(declared) ? Object.keys(declared) : []) {
        const places = [...foldersUp(folder)].flatMap((up) => [
          path.join(up, 'node_modules', name),
          path.join(up, '.pnp.cjs'),
        ]);
        packages.set(name, packages.get(name) !== false && places.some((place) => existsSync(place)));
      }
    }
  }
  return packages;
}

function isPythonDependency(root: string, module: string): boolean {
  if (PYTHON_RUNNERS.includes(module)) return true;
  const name = `(?:py|python-)?${module.replaceAll('_', '[-_]')}`;
  const required = new RegExp(`(?:^\\s*|["'])${name}(?:\\s*[<>=~![;]|["']\\s*[,\\]]|\\s*$)`, 'im');
  const own = new RegExp(`(?:name|packages|include|source)\\s*=\\s*\\[?\\s*["']?${name}\\b`, 'i');
  const manifests = PYTHON_MANIFESTS.map((file) => textOf(path.join(root, file))).join('\n');
  return required.test(manifests) && !own.test(manifests);
}

function textOf(file: string): string {
  try {
    const bytes = readFileSync(file);
    return unicodeDecoder(bytes).decode(bytes);
  } catch {
    return '';
  }
}
