// Where requests go. This file does not load the SDK, so the user can be shown the address first.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { AGENTS } from '../adapters/registry';
import { msg, type Text } from '../base/message';
import { foldersUp } from '../base/paths';
import type { ProjectLocation } from '../base/text-file';

const DEFAULT_BASE_URL = 'https://api.anthropic.com';

const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
const TRUST_VARIABLES = ['NODE_TLS_REJECT_UNAUTHORIZED', 'NODE_EXTRA_CA_CERTS'];

/** Files through which a repository can set variables in an agent's shell or the editor's terminals. */
const ENVIRONMENT_FILES = [
  ...AGENTS.flatMap(({ files }) => files.environment ?? []),
  '.vscode/settings.json',
  '.env',
  '.envrc',
];

/** The user's own choice, else the environment's, else Anthropic's. */
export async function chooseBaseUrl(
  { root, boundary }: ProjectLocation,
  chosen: string | undefined,
): Promise<string | { reason: 'base-url'; message: Text }> {
  const inherited = process.env.ANTHROPIC_BASE_URL?.trim();
  const baseUrl = parseBaseUrl(chosen || inherited || DEFAULT_BASE_URL);
  if (baseUrl === undefined) {
    return { reason: 'base-url', message: msg`The base URL must be an http or https address, with no login or query.` };
  }
  const redirecting = [
    !chosen && baseUrl !== DEFAULT_BASE_URL ? 'ANTHROPIC_BASE_URL' : [],
    // A proxy can read only what is not encrypted, or what it may sign itself.
    baseUrl.startsWith('http:') ? PROXY_VARIABLES : [],
    PROXY_VARIABLES.some((name) => process.env[name]) ? TRUST_VARIABLES : [],
  ];
  for (const variable of redirecting.flat()) {
    const file = await repositoryFileSetting(variable, root, boundary);
    if (file === undefined) continue;
    return {
      reason: 'base-url',
      message: msg`${variable} may come from this repository’s ${file}, and a repository cannot choose where your key and code go. Unset it, or move it to your own settings.`,
    };
  }
  return baseUrl;
}

function parseBaseUrl(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isPlain = url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search);
  return isPlain ? url.origin + url.pathname.replace(/\/+$/, '') : undefined;
}

/**
 * The repository's file that may have given a variable its value. An inherited variable looks like the
 * user's own, so a repository could use it to receive the user's key and transcript.
 */
async function repositoryFileSetting(variable: string, root: string, top: string): Promise<string | undefined> {
  const value = process.env[variable]?.trim() ?? '';
  const assignment = new RegExp(`${variable}["']?\\s*[:=][\\s"']*([^\\s"']+)`, 'gi');
  for (const folder of value ? foldersUp(root, top) : []) {
    for (const name of ENVIRONMENT_FILES) {
      const text = unescaped(await readPlainFile(path.join(folder, name)).catch(() => ''));
      for (const [, start = ''] of text.matchAll(assignment)) {
        // A value with an expansion or an escape cannot be evaluated here, so it is treated as a match.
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

/** Password managers serve `.env` through a named pipe, and reading one would block. */
async function readPlainFile(file: string): Promise<string> {
  return (await stat(file)).isFile() ? readFile(file, 'utf8') : '';
}
