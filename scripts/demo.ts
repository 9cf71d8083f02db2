// `npm start`: opens a real editor on a scratch project, and replays a session that climbs past 60%.
import { execSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { messageOf } from '../src/base/errors';
import { findExecutable } from '../src/base/executable';
import { codeServerEnvironment, startCodeServer } from '../test/support/editor/code-server';
import { createProfile, installPackage } from '../test/support/editor/profile';
import { provideCodeServer, provideDesktop } from '../test/support/editor/provide';
import type { TestProject } from '../test/support/project';
import { scratchEnvironment } from '../test/support/scratch';
import { createShop, PAGINATION } from '../test/support/shop';
import { ClaudeTranscript } from '../test/support/transcripts';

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

async function replay(shop: TestProject) {
  const session = new ClaudeTranscript(shop.dir, env)
    .prompt('Add pagination to the orders list')
    .tool(188_000, 'Read', {});
  // The extension installs its command line when it starts, which shows that someone is looking.
  while (!existsSync(env.BATON_HOME)) await sleep(500);
  console.log('Click Baton in the activity bar, and watch the status bar: the session is climbing from 47%.');
  shop.write(PAGINATION);
  for (let tokens = 196_000; tokens < 240_000; tokens += 8000) {
    await sleep(2500);
    session.edit(tokens, 'src/paginate.js');
  }
  await sleep(2500);
  session.reply(
    244_000,
    'Pagination is in. A page past the end still throws, because it has no last row to take the cursor from.',
  );
  console.log('The session has passed 60%. Choose Hand Off, then Hand Off Now.');
}

async function main() {
  execSync('npm run --silent package', { stdio: 'inherit' });
  const shop = createShop(env);
  const code = await findExecutable('code');
  // In a remote terminal, `code` only forwards to the window that is open already, with the user's real home.
  const desktop = code?.includes('remote-cli') ? undefined : code;
  const server = desktop ? undefined : await provideCodeServer();
  if (server) await openInBrowser(server, shop.dir);
  else openDesktop(desktop ?? resolveCliPathFromVSCodeExecutablePath(await provideDesktop()), shop.dir);
  await replay(shop);
}

// Exiting stops the editor's server and removes the scratch folders.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
