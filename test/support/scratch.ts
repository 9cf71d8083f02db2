// Scratch folders, and an environment in which nothing can reach the real home or an agent's real folders.
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

let root: string | undefined;

/** A new folder, which is removed when the process exits. */
export function scratchFolder(name = 'folder') {
  if (!root) {
    const created = (root = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'baton-'))));
    // One test runs as another user, who must be able to pass through.
    chmodSync(created, 0o711);
    process.on('exit', () => rmSync(created, { recursive: true, force: true, maxRetries: 3 }));
  }
  const folder = path.join(mkdtempSync(path.join(root, 's')), name);
  mkdirSync(folder);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
}

const INHERITED =
  /^(?:PATH|PATHEXT|COMSPEC|SYSTEMROOT|TMPDIR|TEMP|TMP|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|CI)$/i;

/** Automatic maintenance would start one more process after every commit. */
const GIT_CONFIG = `[user]
\tname = Baton Test
\temail = test@example.invalid
[init]
\tdefaultBranch = main
[maintenance]
\tauto = false
`;

export function scratchEnvironment(home = scratchFolder('home')) {
  writeFiles(home, {
    '.gitconfig': GIT_CONFIG,
  });
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    LANG: 'C.UTF-8',
    HOME: home,
    USERPROFILE: home,
    BATON_HOME: path.join(home, '.baton'),
    CLAUDE_CONFIG_DIR: path.join(home, '.claude'),
    CODEX_HOME: path.join(home, '.codex'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
}

/** Replaces this process's environment, but for what the test script has found, installed or asked for. */
export function enterScratchEnvironment() {
  const kept = Object.entries(process.env).filter(([name]) => name.startsWith('BATON_TEST_'));
  const scratch = scratchEnvironment();
  for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, scratch, Object.fromEntries(kept));
}
