// What a test of the installed extension calls. All suites of one Mocha process share one editor.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, readFileSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TestProject } from '../project';
import { scratchFolder, writeFiles } from '../scratch';
import { createShop } from '../shop';
import { launchInstalled, type Installed, type WindowOptions } from './launch';
import type { Editor } from './provide';
import { SharedWindow, type SharedOptions } from './shared-window';
import { Workbench } from './workbench';

/** The built-in extensions that stay on: Git, which works in the same repository, and colours for the screenshots. */
const BUILT_IN = ['git', 'git-base', 'theme-defaults', 'theme-seti', 'markdown-basics', 'json', 'diff'];
const BIN = '.local/bin';

let running: { editor: Installed; environment: object; shared?: SharedWindow } | undefined;
let shop: TestProject | undefined;

export function editorUnderTest(): Editor {
  return JSON.parse(process.env.BATON_TEST_EDITOR ?? assert.fail('Run these with `npm test -- ui`.'));
}

/** The editor passes its environment on, so a suite that has changed this process's gets another editor. */
async function start() {
  const environment = { ...process.env };
  if (running && isDeepStrictEqual(running.environment, environment)) return running;
  await stop();
  // The editor takes its PATH from a login shell, and must not find a real agent before a fake one.
  const login = `export PATH="$HOME/${BIN}:$PATH"\n`;
  writeFiles(os.homedir(), { '.profile': login, '.zprofile': login });
  const extra = process.env.BATON_TEST_PARTICIPANT ? ['driver', 'participant'] : ['driver'];
  const extensions = { builtIn: BUILT_IN, extra: extra.map((name) => path.join(__dirname, name)) };
  running = { editor: await launchInstalled(editorUnderTest(), process.env, extensions), environment };
  return running;
}

async function stop() {
  await running?.editor.close();
  running = undefined;
}

// A worker of a parallel run would call this after each file. Its editor ends when it exits.
if (process.env.MOCHA_WORKER_ID === undefined) after(stop);

/** A failed test leaves a screenshot in out/screenshots and prints Baton's log. A logged error fails the run. */
async function finish(test: Mocha.Test | undefined, workbench: Workbench | undefined) {
  const log = running?.editor.profile.newLog() ?? '';
  if (test?.state === 'failed') {
    await workbench?.screenshot(`failed ${test.title}`);
    console.error(log);
  }
  assert.doesNotMatch(log, /\[error\]/);
}

/**
 * Call it inside `describe`. It returns a function that opens a folder in a new window, or reloads the window that
 * shows it. That is slow, so use it only for what needs a window of its own, such as a language or Restricted Mode.
 */
export function useEditor(options: WindowOptions = {}) {
  let workbench: Workbench | undefined;

  afterEach(function () {
    return finish(this.currentTest, workbench);
  });

  after(async () => {
    if (workbench) await running?.editor.closeWindow();
    await finish(undefined, undefined);
  });

  return async (target: string) => {
    const session = await start();
    session.shared = undefined;
    return (workbench = new Workbench(await session.editor.open(target, options)));
  };
}

/** Call it inside `describe`. It returns a function that shows folders in the shared window, until the test ends. */
export function useSharedEditor(options: SharedOptions = {}) {
  afterEach(async function () {
    const session = running;
    const shared = session?.shared;
    if (!session || !shared) return;
    // After a failure, the next test gets a new window.
    session.shared = undefined;
    if (this.currentTest?.state === 'passed' && (await shared.canReset())) {
      await shared.reset();
      session.shared = shared;
    }
    await finish(this.currentTest, shared.editor);
  });

  return async (...folders: string[]) => {
    const session = await start();
    // Git would open each repository, which the tests with a window of their own cover.
    const settings = { 'git.enabled': false };
    session.shared ??= await SharedWindow.start((workspace) => session.editor.open(workspace, { settings }));
    return session.shared.show(folders, options);
  };
}

/** Call it inside `describe`. Its tests get an editor whose chat has a participant that stands in for Copilot. */
export function useChatParticipant() {
  before(() => (process.env.BATON_TEST_PARTICIPANT = '1'));
  after(() => delete process.env.BATON_TEST_PARTICIPANT);
}

/** Call it inside `describe`. It puts a script on the editor's PATH, and returns a function that reads its output. */
export function useFakeAgent(name: string, script: string) {
  const program = () => path.join(os.homedir(), BIN, name);
  beforeEach(() => {
    writeFiles(os.homedir(), { [`${BIN}/${name}`]: `#!/bin/sh\n${script} > "$0.out"\n` });
    chmodSync(program(), 0o755);
  });
  afterEach(() => {
    for (const file of [program(), `${program()}.out`]) rmSync(file, { force: true });
  });
  return () => readFileSync(`${program()}.out`, 'utf8');
}

/** What the extension keeps in its storage under this name. */
export function storedByExtension(name: string) {
  return (running ?? assert.fail('No editor is open')).editor.profile.stored(name);
}

/** Like `createShop`, but faster. */
export function copyShop(name = 'shop-api') {
  const copy = new TestProject(scratchFolder(name));
  cpSync((shop ??= createShop()).dir, copy.dir, { recursive: true });
  return copy;
}

/** A part of a long test. A failure names it. */
export async function step(name: string, body: () => unknown) {
  try {
    await body();
  } catch (cause) {
    throw new Error(`Failed at the step "${name}"`, { cause });
  }
}
