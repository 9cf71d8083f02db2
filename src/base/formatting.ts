// Reads a project's formatting conventions. Its formatter's config is read as text and never run.
import path from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { collectProblem } from './errors';
import { arrayAt, at, isRecord, tryParse } from './json';
import { foldersUp } from './paths';
import { lineEndOf } from './text';
import { readTextFile, type ProjectLocation } from './text-file';

export interface Formatting {
  /** One level of indentation. */
  indent: string;
  tabWidth: number;
  lineEnd: string;
  /** The maximum line width, in columns. */
  width: number;
  /** The padding inside the braces of an inline object. */
  bracePadding: string;
}

/** Prettier's defaults. */
export const DEFAULT_FORMATTING: Formatting = {
  indent: '  ',
  tabWidth: 2,
  lineEnd: '\n',
  width: 80,
  bracePadding: ' ',
};

/** Keyed by Prettier's option names. */
type Options = Record<string, unknown>;
type Read = (name: string) => Promise<string | undefined>;

const SCRIPTS = ['js', 'ts', 'mjs', 'mts', 'cjs', 'cts'];
/** In the order in which Prettier looks for them. */
const PRETTIER_FILES = [
  '.prettierrc',
  ...['json', 'yaml', 'yml', 'json5'].map((extension) => `.prettierrc.${extension}`),
  ...SCRIPTS.flatMap((extension) => [`.prettierrc.${extension}`, `prettier.config.${extension}`]),
  '.prettierrc.toml',
];
const OPTION = /\b(printWidth|tabWidth|useTabs|endOfLine|bracketSpacing)["']?\s*[:=]\s*["']?(\w+)/g;

/** Taken from Prettier's config, else `.editorconfig`, else the style of `package.json`. */
export async function formattingOf(place: ProjectLocation, name: string): Promise<Formatting> {
  let prettier: Options | undefined;
  let manifest: Options | undefined;
  let editor: Options = {};
  let isEditorRoot = false;
  for (const folder of foldersUp(place.root, place.boundary)) {
    const read: Read = async (file) =>
      (await collectProblem([], () => readTextFile(place, path.relative(place.root, path.join(folder, file)))))?.text;
    const file = path.relative(folder, path.join(place.root, name)).replaceAll(path.sep, '/');
    const packageJson = await read('package.json');
    prettier ??= await prettierOptions(read, packageJson, file);
    manifest ??= packageJson === undefined ? undefined : optionsShownBy(packageJson);
    const editorConfig: string = (isEditorRoot ? undefined : await read('.editorconfig')) ?? '';
    editor = { ...editorOptions(editorConfig, file), ...editor };
    isEditorRoot ||= /^\s*root\s*=\s*true/im.test(editorConfig);
  }
  const options = { ...manifest, ...editor, ...prettier };
  const count = (value: unknown, most: number): number | undefined =>
    typeof value === 'number' && value >= 1 && value <= most ? value : undefined;
  const tabWidth = count(options.tabWidth, 16) ?? DEFAULT_FORMATTING.tabWidth;
  return {
    indent: options.useTabs === true ? '\t' : ' '.repeat(tabWidth),
    tabWidth,
    lineEnd: [options.endOfLine, manifest?.endOfLine].includes('crlf') && options.endOfLine !== 'lf' ? '\r\n' : '\n',
    width: count(options.printWidth, Infinity) ?? DEFAULT_FORMATTING.width,
    bracePadding: options.bracketSpacing === false ? '' : ' ',
  };
}

/** Converts the text of a new file to the project's line ends. */
export async function withProjectLineEnds(place: ProjectLocation, name: string, text: string): Promise<string> {
  return text.replace(/\r?\n/g, (await formattingOf(place, name)).lineEnd);
}

function optionsShownBy(json: string): Options {
  const indent = /^[ \t]+(?=")/m.exec(json)?.[0];
  return {
    endOfLine: lineEndOf(json) === '\r\n' ? 'crlf' : 'lf',
    ...(indent && (indent.startsWith('\t') ? { useTabs: true } : { tabWidth: indent.length })),
  };
}

async function prettierOptions(read: Read, packageJson = '', file: string): Promise<Options | undefined> {
  const own = at(tryParse(packageJson), 'prettier');
  if (own !== undefined) return isRecord(own) ? withOverrides(own, file) : {};
  const text = (await Promise.all(PRETTIER_FILES.map(read))).find((found) => found !== undefined);
  if (text === undefined) return undefined;
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && isRecord(settings) ? withOverrides(settings, file) : plainOptions(text);
}

function withOverrides(settings: Options, file: string): Options {
  const isNamed = (globs: unknown): boolean =>
    [globs].flat().some((glob) => typeof glob === 'string' && matches(glob, file));
  return arrayAt(settings, 'overrides').reduce<Options>((options, override) => {
    const more = at(override, 'options');
    const applies = isNamed(at(override, 'files')) && !isNamed(at(override, 'excludeFiles'));
    return applies && isRecord(more) ? { ...options, ...more } : options;
  }, settings);
}

/** The literal option values in YAML, TOML or a script. Overrides for specific files are ignored. */
function plainOptions(text: string): Options {
  const general = text
    .replace(/^\s*\/\*[^]*?\*\/|(?:^|\s)(?:#|\/\/).*/gm, '')
    .replace(/^\[\[overrides[^]*/m, '')
    .replace(/^([ \t]*).*?\boverrides\b.*(?:\r?\n(?:\1[ \t-].*)?)*/m, (block) => block.split('overrides')[0] ?? '');
  return Object.fromEntries(
    [...general.matchAll(OPTION)].map(([, key = '', value = '']) => [key, tryParse(value) ?? value]),
  );
}

function editorOptions(text: string, file: string): Options {
  const values = new Map<string, string>();
  let applies = false;
  for (const line of text.split('\n').map((raw) => raw.trim())) {
    const section = /^\[(.*)\]$/.exec(line)?.[1];
    const [, key, value] = /^(\w+)\s*=\s*(\w+)/.exec(line.toLowerCase()) ?? [];
    if (section !== undefined) applies = matches(section, file);
    else if (applies && key && value) values.set(key, value);
  }
  const number = (key: string): number | undefined => Number(values.get(key)) || undefined;
  const style = values.get('indent_style');
  const options = {
    useTabs: style === undefined ? undefined : style === 'tab',
    tabWidth: (style === 'tab' ? number('tab_width') : undefined) ?? number('indent_size') ?? number('tab_width'),
    printWidth: values.get('max_line_length') === 'off' ? Infinity : number('max_line_length'),
    endOfLine: values.get('end_of_line'),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

/** A pattern without a slash matches a file in any folder. */
function matches(glob: string, file: string): boolean {
  const wildcards: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };
  const source = glob
    .replace(/^\.?\//, '')
    .replace(/\*{3,}/g, '**')
    .replace(/\*\*\/?|[*?.+^$()|[\]\\{}]/g, (sign) => wildcards[sign] ?? `\\${sign}`)
    .replace(/\\\{([^{}]*)\\\}/g, (_, choices: string) => `(?:${choices.replaceAll(',', '|')})`);
  return new RegExp(`^${source}$`).test(glob.includes('/') ? file : path.posix.basename(file));
}
