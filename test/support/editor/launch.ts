// Opens a real editor for tests: code-server in Chromium, or the desktop editor.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { resolveCliPathFromVSCodeExecutablePath, runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { _electron, chromium } from 'playwright-core';
import { CHECKOUT } from '../project';
import { codeServerEnvironment, startCodeServer } from './code-server';
import { createProfile, installPackage, type Profile } from './profile';
import type { Editor } from './provide';

const VIEWPORT = { width: 1280, height: 800 };
const DESKTOP_FLAGS = [
  '--no-sandbox',
  '--disable-gpu',
  '--skip-welcome',
  '--skip-release-notes',
  '--password-store=basic',
  '--use-inmemory-secretstorage',
];

async function openBrowser(executablePath: string, env: NodeJS.ProcessEnv) {
  const browser = await chromium.launch({
    executablePath,
    env,
    args: ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'],
  });
  const context = await browser.newContext({ viewport: VIEWPORT, permissions: ['clipboard-read', 'clipboard-write'] });
  await context.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  return { browser, page: await context.newPage() };
}

function addressOf(url: string, target: string) {
  return `${url}/?${target.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(target)}`;
}

/** An editor with the packaged extension installed. `open` shows a folder or workspace file, and returns its window. */
export async function launchInstalled(
  editor: Editor,
  env: NodeJS.ProcessEnv,
  { trusted = true, settings = {}, language = 'en' } = {},
) {
  const profile = createProfile(settings);
  const flags = trusted ? ['--disable-workspace-trust'] : [];
  const common = { log: () => logOf(profile) };
  if (editor.kind === 'desktop') {
    installPackage(resolveCliPathFromVSCodeExecutablePath(editor.program), profile, env);
    let app: Awaited<ReturnType<typeof _electron.launch>> | undefined;
    const close = async () => app?.close();
    const open = async (target: string) => {
      await close();
      app = await _electron.launch({
        executablePath: editor.program,
        args: [...DESKTOP_FLAGS, ...profile.args, ...flags, `--locale=${language}`, target],
        env: env as Record<string, string>,
      });
      return app.firstWindow();
    };
    return { ...common, open, close };
  }
  installPackage(editor.program, profile, codeServerEnvironment(editor.program, env));
  // A closed page's extension host would otherwise live on for hours, and claim the notifications.
  if (editor.version === 'newest') flags.push('--reconnection-grace-time', '1');
  const server = await startCodeServer(editor.program, profile, env, flags);
  const { browser, page } = await openBrowser(editor.browser, env);
  // This is what a language pack sets. The editor's own words stay English without one.
  if (language !== 'en') await page.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = '${language}'`);
  const open = async (target: string) => {
    await page.goto(addressOf(server.url, target));
    return page;
  };
  return { ...common, open, close: () => browser.close().then(() => server.stop()) };
}

/** Runs a suite inside the extension host, on the checkout. Rejects if it fails. */
export async function runInHost(editor: Editor, env: NodeJS.ProcessEnv, source: string, target: string) {
  const suite = path.join(CHECKOUT, 'out', 'host', 'suite.js');
  await build({
    entryPoints: [path.join(CHECKOUT, source)],
    outfile: suite,
    bundle: true,
    platform: 'node',
    packages: 'external',
    loader: { '.md': 'text' },
  });
  const profile = createProfile();
  if (editor.kind === 'desktop') {
    await runTests({
      vscodeExecutablePath: editor.program,
      extensionDevelopmentPath: CHECKOUT,
      extensionTestsPath: suite,
      extensionTestsEnv: env,
      launchArgs: [target, ...DESKTOP_FLAGS, ...profile.args],
    });
    return;
  }
  const server = await startCodeServer(editor.program, profile, env, ['--disable-workspace-trust']);
  const { browser, page } = await openBrowser(editor.browser, env);
  try {
    const remote = (file: string) => `vscode-remote://${new URL(server.url).host}${file}`;
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', remote(CHECKOUT)],
      ['extensionTestsPath', remote(suite)],
    ]);
    await page.exposeFunction('codeAutomationLog', () => undefined);
    await page.addInitScript('window.codeAutomationExit = (code) => { window.exitCode = [code]; }');
    await page.goto(`${addressOf(server.url, target)}&payload=${encodeURIComponent(payload)}`);
    const [code] = await (
      await page.waitForFunction<number[]>('window.exitCode', undefined, { timeout: 600_000, polling: 500 })
    ).jsonValue();
    if (code !== 0) throw new Error(`The suite in the extension host failed.\n${logOf(profile)}`);
  } finally {
    await browser.close();
    await server.stop();
  }
}

/** What the extension logged. */
function logOf({ dir }: Profile) {
  const logs = readdirSync(path.join(dir, 'data'), { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('Baton.log'),
  );
  return logs.map((file) => readFileSync(path.join(dir, 'data', file), 'utf8')).join('');
}
