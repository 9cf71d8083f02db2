// Finds or installs a real editor, and a browser to drive it.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { findExecutable } from '../../../src/base/executable';
import { CACHE, installFromDebian } from '../installs';

export const VERSIONS = {
  newest: { server: '4.114.0', desktop: '1.114.0' },
  oldest: { server: '4.99.4', desktop: '1.99.3' },
};
export type Version = keyof typeof VERSIONS;

export type Editor = { version: Version; program: string } & (
  { kind: 'code-server'; browser: string } | { kind: 'desktop' }
);

export async function provideCodeServer(version: Version = 'newest') {
  const { server } = VERSIONS[version];
  const prefix = path.join(CACHE, `code-server-${server}`);
  const installed = path.join(prefix, 'bin', 'code-server');
  if (existsSync(installed)) return installed;
  const micromamba = await findExecutable('micromamba');
  if (!micromamba) return version === 'newest' ? findExecutable('code-server') : undefined;
  console.log(`Installing code-server ${server} into ${prefix}`);
  execFileSync(
    micromamba,
    ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', `code-server=${server}`],
    { stdio: 'inherit' },
  );
  return installed;
}

export function provideDesktop(version: Version = 'newest') {
  return downloadAndUnzipVSCode({ version: VERSIONS[version].desktop, cachePath: CACHE });
}

async function findBrowser() {
  const names = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];
  const found = [
    process.env.BATON_TEST_BROWSER,
    ...(await Promise.all(names.map(findExecutable))),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ];
  return found.find((file) => file !== undefined && existsSync(file));
}

async function provideBrowser() {
  if (!(await findBrowser())) installFromDebian('chromium-headless-shell', 'fonts-noto-cjk');
  const browser = await findBrowser();
  if (!browser) {
    throw new Error('code-server needs Chromium or Chrome. Install one, or set BATON_TEST_BROWSER to its path.');
  }
  return browser;
}

export async function provideEditor(version: Version = 'newest'): Promise<Editor> {
  const program = await provideCodeServer(version);
  return program
    ? { kind: 'code-server', version, program, browser: await provideBrowser() }
    : { kind: 'desktop', version, program: await provideDesktop(version) };
}
