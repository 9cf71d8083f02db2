// Opens a real editor for tests: code-server in Chromium, or the desktop editor.
import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import { resolveCliPathFromVSCodeExecutablePath, runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { _electron, type ElectronApplication, type Page } from 'playwright-core';
import { CHECKOUT, folderWith } from '../project';
import { openBrowser } from './browser';
import { builtInFlags, codeServerEnvironment, startCodeServer } from './code-server';
import { createProfile, installPackage, type Profile } from './profile';
import type { Editor } from './provide';

export interface WindowOptions {
  trusted?: boolean;
  settings?: object;
  language?: string;
}

interface Extensions {
  /** The names of the built-in extensions that code-server loads. By default it loads all. */
  builtIn?: string[];
  /** Folders to install beside Baton. */
  extra?: string[];
}

type CodeServer = Extract<Editor, { kind: 'code-server' }>;

const DESKTOP_FLAGS = [
  '--no-sandbox',
  '--disable-gpu',
  '--skip-welcome',
  '--skip-release-notes',
  '--password-store=basic',
  '--use-inmemory-secretstorage',
];
/** What would keep a processor busy with nobody looking. */
const STILL = {
  'workbench.reduceMotion': 'on',
  'workbench.commandPalette.history': 0,
  'workbench.commandPalette.experimental.enableNaturalLanguageSearch': false,
  'workbench.localHistory.enabled': false,
  'workbench.editor.languageDetection': false,
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'editor.quickSuggestions': { other: 'off' },
  'editor.occurrencesHighlight': 'off',
  'breadcrumbs.enabled': false,
  'remote.autoForwardPorts': false,
  'terminal.integrated.gpuAcceleration': 'off',
};

function settingsFor({ trusted = true, settings }: WindowOptions) {
  return { ...STILL, 'security.workspace.trust.enabled': !trusted, ...settings };
}

/** Starts both or neither, since either would keep this process from ending. */
async function serveToBrowser(editor: CodeServer, profile: Profile, env: NodeJS.ProcessEnv, flags: string[]) {
  const server = await startCodeServer(editor.program, profile, env, flags);
  try {
    const browser = await openBrowser(editor.browser, env);
    return { url: server.url, browser, close: () => browser.close().finally(() => server.stop()) };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

function addressOf(url: string, target: string) {
  return `${url}/?${target.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(target)}`;
}

function desktopWindows({ program }: Editor, profile: Profile, env: NodeJS.ProcessEnv) {
  installPackage(resolveCliPathFromVSCodeExecutablePath(program), profile, env);
  let app: ElectronApplication | undefined;
  async function close() {
    await app?.close();
    app = undefined;
  }
  async function load(target: string, language: string) {
    await close();
    app = await _electron.launch({
      executablePath: program,
      args: [...DESKTOP_FLAGS, ...profile.args, `--locale=${language}`, target],
      env: env as Record<string, string>,
    });
    return app.firstWindow();
  }
  return { load, closeWindow: close, close };
}

async function browserWindows(editor: CodeServer, profile: Profile, env: NodeJS.ProcessEnv, builtIn?: string[]) {
  installPackage(editor.program, profile, codeServerEnvironment(editor.program, env));
  const flags = builtIn ? builtInFlags(editor.program, builtIn) : [];
  // A closed page's extension host would otherwise live on for hours, and claim the notifications.
  if (editor.version === 'newest') flags.push('--reconnection-grace-time', '1');
  const { url, browser, close } = await serveToBrowser(editor, profile, env, flags);
  let page: Page | undefined;

  async function newPage(language: string) {
    const fresh = await browser.newPage();
    // The editor keeps its layout and its secrets there.
    const storage = { origin: url, storageTypes: 'indexeddb,local_storage' };
    await (await browser.newCDPSession(fresh)).send('Storage.clearDataForOrigin', storage);
    // This is what a language pack sets. The editor's own words stay English without one.
    if (language !== 'en') await fresh.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = '${language}'`);
    return fresh;
  }
  async function load(target: string, language: string) {
    page ??= await newPage(language);
    await page.goto(addressOf(url, target), { timeout: 90_000 });
    return page;
  }
  async function closeWindow() {
    // Leaving the page tells the server to end its extension host.
    await page?.goto('about:blank');
    await page?.close();
    page = undefined;
  }
  return { load, closeWindow, close };
}

/** An editor with the packaged extension installed. It has one window at a time. */
export async function launchInstalled(editor: Editor, env: NodeJS.ProcessEnv, { builtIn, extra }: Extensions = {}) {
  const profile = createProfile();
  for (const folder of extra ?? []) {
    cpSync(folder, path.join(profile.extensions, path.basename(folder)), { recursive: true });
  }
  const windows =
    editor.kind === 'desktop'
      ? desktopWindows(editor, profile, env)
      : await browserWindows(editor, profile, env, builtIn);
  let shown: string | undefined;

  /** Shows a folder or workspace file in a window that remembers nothing, or reloads the window that shows it. */
  async function open(target: string, options: WindowOptions = {}) {
    if (target !== shown) {
      await windows.closeWindow();
      profile.reset(settingsFor(options));
    }
    shown = target;
    return windows.load(target, options.language ?? 'en');
  }
  return { profile, open, closeWindow: windows.closeWindow, close: windows.close };
}

export type Installed = Awaited<ReturnType<typeof launchInstalled>>;

/** Runs a suite inside the extension host, on the checkout, with `folder` open. Rejects if it fails. */
export async function runInHost(editor: Editor, env: NodeJS.ProcessEnv, source: string, folder: string) {
  // Inside the checkout, where the suite finds its packages.
  mkdirSync(path.join(CHECKOUT, 'out'), { recursive: true });
  const suite = path.join(mkdtempSync(path.join(CHECKOUT, 'out', 'host-')), 'suite.js');
  // With a workspace file, the suite can change folders without a reload.
  const file = 'host.code-workspace';
  const workspace = folderWith({ [file]: JSON.stringify({ folders: [{ path: folder }] }) }).path(file);
  const profile = createProfile(settingsFor({}));
  try {
    await build({
      entryPoints: [path.join(CHECKOUT, source)],
      outfile: suite,
      bundle: true,
      platform: 'node',
      packages: 'external',
      loader: { '.md': 'text' },
      // The helpers find the checkout and each other from their own folder.
      define: { __dirname: JSON.stringify(path.dirname(__dirname)) },
    });
    if (editor.kind === 'code-server') await runInBrowser(editor, profile, env, suite, workspace);
    else {
      await runTests({
        vscodeExecutablePath: editor.program,
        extensionDevelopmentPath: CHECKOUT,
        extensionTestsPath: suite,
        extensionTestsEnv: env,
        launchArgs: [workspace, ...DESKTOP_FLAGS, ...profile.args],
      });
    }
  } finally {
    rmSync(path.dirname(suite), { recursive: true });
  }
}

async function runInBrowser(
  editor: CodeServer,
  profile: Profile,
  env: NodeJS.ProcessEnv,
  suite: string,
  target: string,
) {
  const flags = builtInFlags(editor.program, ['json', 'json-language-features']);
  const { url, browser, close } = await serveToBrowser(editor, profile, env, flags);
  try {
    const remote = (file: string) => `vscode-remote://${new URL(url).host}${file}`;
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', remote(CHECKOUT)],
      ['extensionTestsPath', remote(suite)],
    ]);
    const page = await browser.newPage();
    // Nobody looks at it, and a small window is drawn faster.
    await page.setViewportSize({ width: 640, height: 300 });
    await page.exposeFunction('codeAutomationLog', () => undefined);
    await page.addInitScript('window.codeAutomationExit = (code) => { window.exitCode = [code]; }');
    await page.goto(`${addressOf(url, target)}&payload=${encodeURIComponent(payload)}`, { timeout: 90_000 });
    const [code] = await (
      await page.waitForFunction<number[]>('window.exitCode', undefined, { timeout: 600_000, polling: 500 })
    ).jsonValue();
    if (code !== 0) throw new Error(`The suite in the extension host failed.\n${profile.newLog()}`);
  } finally {
    await close();
  }
}
