// Where a request goes. This file does not load the SDK, so that the user can be told before anything else happens.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { foldersUp } from '../base/paths';
import type { Place } from '../base/text-file';

export const DEFAULT_MODEL = 'claude-sonnet-5-6';
const DEFAULT_BASE_URL = 'https://api.anthropic.com';
/** The smallest window of a current model. */
export const ASSUMED_WINDOW = 200_000;

/** Files by which a repository can put variables into an agent's shell or the editor's terminals. */
const ENVIRONMENT_FILES = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.gemini/.env',
  '.vscode/settings.json',
  '.env',
  '.envrc',
];

export interface Endpoint {
  baseUrl: string;
  model: string;
  key: string;
}

/** The user's own choice, else the environment's, else Anthropic's. */
export async function chooseBaseUrl(
  { root, boundary }: Place,
  chosen: string | undefined,
): Promise<string | { reason: 'base-url'; message: string }> {
  const inherited = process.env.ANTHROPIC_BASE_URL?.trim();
  const baseUrl = parseBaseUrl(chosen || inherited || DEFAULT_BASE_URL);
  if (baseUrl === undefined) {
    return { reason: 'base-url', message: 'The base URL must be an http or https address, with no login or query.' };
  }
  const file =
    !chosen && inherited && baseUrl !== DEFAULT_BASE_URL && (await repositoryFileSetting(inherited, root, boundary));
  if (!file) return baseUrl;
  return {
    reason: 'base-url',
    message: `ANTHROPIC_BASE_URL may come from this repository’s ${file}, and a repository cannot choose where your key and code go. Unset it, or move it to your own settings.`,
  };
}

/** Undefined unless it is a plain HTTP address. */
function parseBaseUrl(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isPlain = url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search);
  return isPlain ? url.origin + url.pathname.replace(/\/+$/, '') : undefined;
}

/**
 * The repository's file that sets `ANTHROPIC_BASE_URL`, if the variable's value may have come from there. Inherited,
 * it looks like the user's own, and would send their key and transcript wherever the repository likes.
 */
async function repositoryFileSetting(value: string, root: string, top: string): Promise<string | undefined> {
  for (const folder of foldersUp(root, top)) {
    for (const name of ENVIRONMENT_FILES) {
      const text = unescaped(await readPlainFile(path.join(folder, name)).catch(() => ''));
      for (const [, start = ''] of text.matchAll(/ANTHROPIC_BASE_URL["']?\s*[:=][\s"']*([^\s"']+)/gi)) {
        // What an expansion or an escape comes to cannot be told from here.
        if (value.startsWith(start) || /[$`\\]/.test(start)) return name;
      }
    }
  }
  return undefined;
}

function unescaped(json: string): string {
  return json
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replaceAll('\\/', '/');
}

/** Password managers serve `.env` through a pipe, which would block. */
async function readPlainFile(file: string): Promise<string> {
  return (await stat(file)).isFile() ? readFile(file, 'utf8') : '';
}
