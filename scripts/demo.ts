// `npm start`: opens a real editor on a scratch project, where a stand-in agent relays through one task.
import { execSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { messageOf } from '../src/base/errors';
import { findExecutable } from '../src/base/executable';
import { codeServerEnvironment, startCodeServer } from '../test/support/editor/code-server';
import { createProfile, installPackage } from '../test/support/editor/profile';
import { provideCodeServer, provideDesktop } from '../test/support/editor/provide';
import { scratchEnvironment } from '../test/support/scratch';
import { bareShop } from '../test/support/shop';
import { replay } from './demo/replay';

const env = scratchEnvironment();
const profile = createProfile({ 'security.workspace.trust.enabled': false });

function openDesktop(cli: string, folder: string) {
  installPackage(cli, profile, env);
  const args = [
    ...profile.args,
    '--new-window',
    '--wait',
    '--password-store=basic',
    '--use-inmemory-secretstorage',
    folder,
  ];
  spawn(cli, args, { env, stdio: 'inherit', shell: cli.endsWith('.cmd') }).on('exit', (code) =>
    process.exit(code ?? 1),
  );
  console.log('\nVS Code is opening. Close its window to end the demo.');
}

async function openInBrowser(program: string, folder: string) {
  const password = randomBytes(12).toString('base64url');
  installPackage(program, profile, codeServerEnvironment(program, env));
  const { url } = await startCodeServer(program, profile, { ...env, PASSWORD: password }, [
    '--disable-workspace-trust',
    folder,
  ]);
  const address = `${url}/?folder=${encodeURIComponent(folder)}`;
  console.log(`\nOpen ${address}\nPassword: ${password}\nPress Ctrl+C to end the demo.`);
  const opener = process.stdout.isTTY
    ? await findExecutable(process.platform === 'darwin' ? 'open' : 'xdg-open')
    : undefined;
  if (opener) spawn(opener, [address], { stdio: 'ignore', detached: true }).unref();
}

async function main() {
  execSync('npm run --silent package', { stdio: 'inherit' });
  const shop = bareShop(env).commit('List and filter orders');
  const code = await findExecutable('code');
  // In a remote terminal, `code` only forwards to the window that is open already, with the user's real home.
  const desktop = code?.includes('remote-cli') ? undefined : code;
  const server = desktop ? undefined : await provideCodeServer();
  if (server) await openInBrowser(server, shop.dir);
  else openDesktop(desktop ?? resolveCliPathFromVSCodeExecutablePath(await provideDesktop()), shop.dir);
  await replay(shop, { tell: console.log, pause: () => sleep(1500) });
}

// Exiting stops the editor's server and removes the scratch folders.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
