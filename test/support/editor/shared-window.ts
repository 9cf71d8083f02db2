// A window that shows one test's project after another, since loading a window costs several times as much as a test.
// Its workspace file is rewritten for each project, and Baton treats each as a folder that it has never seen.
import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { eventually, folderWith } from '../project';
import { WAIT_MS, Workbench } from './workbench';

export interface SharedOptions {
  settings?: object;
  workspaceSettings?: object;
}

const FILE = 'shared.code-workspace';
/** The editor reloads when the first folder changes, so this one stays. Baton ignores what is not on disk. */
const ANCHOR = { uri: 'tmp:/', name: 'Anchor' };
/** With room for all rows of all four views. */
const VIEWPORT = { width: 1280, height: 1400 };
const IDLE_STEP = 'Wait for the next test';

export class SharedWindow {
  private readonly workspace = folderWith({}, 'workspace');
  /** Shown between tests. It has all four views, so each of them forgets the last project's rows. */
  private readonly idle = folderWith({ 'PROGRESS.md': `## Next\n- ${IDLE_STEP}\n` }, 'idle');
  private settings: object = {};
  editor!: Workbench;

  static async start(open: (workspace: string) => Promise<Page>) {
    const window = new SharedWindow();
    window.list([window.idle.dir]);
    const page = await open(window.workspace.path(FILE));
    await page.setViewportSize(VIEWPORT);
    window.editor = await new Workbench(page).ready();
    // `show` waits for this row to go, so it must be there first.
    await window.editor.row(IDLE_STEP).waitFor();
    return window;
  }

  async show(folders: string[], { settings = {}, workspaceSettings }: SharedOptions) {
    this.settings = settings;
    await this.request('configure', settings);
    // A window that has just loaded may not be watching the file yet.
    await eventually(async () => {
      this.list(folders, workspaceSettings);
      await this.editor.row(IDLE_STEP).waitFor({ state: 'detached', timeout: 5000 });
    }, WAIT_MS);
    return this.editor.ready();
  }

  /** A dialog or a review waits for an answer, which only its test can give. */
  async canReset() {
    return (await this.editor.dialog.or(this.editor.reviewTab).count()) === 0;
  }

  async reset() {
    const { editor } = this;
    this.list([this.idle.dir]);
    await editor.showSidebar();
    await editor.row(IDLE_STEP).waitFor();
    await this.request('configure', Object.fromEntries(Object.keys(this.settings).map((key) => [key, null])));
    await this.request('tidy');
    // The views of features and decisions are empty again.
    await editor.page.locator('.sidebar .pane:not(:has(.monaco-list-row))').nth(1).waitFor();
  }

  private list(folders: string[], settings: object = {}) {
    const all = [ANCHOR, ...folders.map((path) => ({ path }))];
    this.workspace.write({ [FILE]: JSON.stringify({ folders: all, settings }) });
  }

  private async request(name: 'configure' | 'tidy', argument?: object) {
    const body = JSON.stringify({ name, argument });
    const response = await eventually(
      () => fetch(this.workspace.read(`${FILE}.address`), { method: 'POST', body }),
      WAIT_MS,
    );
    assert.ok(response.ok, await response.text());
  }
}
