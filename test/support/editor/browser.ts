// Opens the Chromium that shows code-server.
import { chromium, type BrowserContext } from 'playwright-core';
import { messageOf } from '../../../src/base/errors';
import { scratchFolder } from '../scratch';

const BROWSER_FLAGS = [
  // Nothing but loopback can be reached. Playwright's routing could do that too, but it turns the caches off.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--no-proxy-server',
  '--disable-quic',
  '--disable-gpu',
  '--in-process-gpu',
  `--disk-cache-size=${2 ** 29}`,
];

/** Progress bars move in spite of `reduceMotion`, and each frame is drawn in software. */
const NO_ANIMATION = `{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('.progress-bit, .codicon { animation: none !important } .monaco-scrollable-element > * { transition: none !important }');
  document.adoptedStyleSheets.push(sheet);
}`;

/** Chromium now and then crashes as it starts, before it has loaded anything of Baton's. */
const STARTS = 3;

/** Its profile is on disk, where the editor's compiled code is cached for the next window. */
export async function openBrowser(executablePath: string, env: NodeJS.ProcessEnv, start = 1): Promise<BrowserContext> {
  try {
    const browser = await chromium.launchPersistentContext(scratchFolder('browser'), {
      executablePath,
      env,
      args: BROWSER_FLAGS,
      // The server would otherwise compress 16 MB of code.
      extraHTTPHeaders: { 'accept-encoding': 'identity' },
      viewport: { width: 1280, height: 800 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await browser.addInitScript(NO_ANIMATION);
    return browser;
  } catch (error) {
    if (start === STARTS) throw error;
    console.error(`Chromium did not start, and is tried again. ${messageOf(error).split('\n', 1).join('')}`);
    return openBrowser(executablePath, env, start + 1);
  }
}
