// Uses the editor's window as a person would, finding things by their labels.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { CHECKOUT, eventually } from '../project';

const WAIT_MS = 40_000;

export class Workbench {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(WAIT_MS);
  }

  /** Waits for the window, and shows Baton's sidebar. */
  async ready() {
    const icon = this.page.locator('.activitybar .action-item:has([aria-label^="Baton"])');
    await icon.waitFor({ timeout: 90_000 });
    if ((await icon.getAttribute('aria-selected')) !== 'true') await icon.click();
    await this.page
      .locator('[id="workbench.view.extension.baton"]')
      .locator('.monaco-list-row, .monaco-button')
      .first()
      .waitFor({ timeout: 60_000 });
    return this;
  }

  get statusItem() {
    return this.page.locator('.statusbar-item[id$="baton.context"]');
  }

  get picker() {
    return this.page.locator('.quick-input-widget');
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  row(text: string | RegExp) {
    return this.page.locator('.sidebar .monaco-list-row').filter({ hasText: text });
  }

  toast(text: string | RegExp) {
    return this.page.locator('.notification-toast').filter({ hasText: text });
  }

  option(text: string | RegExp) {
    return this.picker.locator('.monaco-list-row').filter({ hasText: text }).first();
  }

  async command(title: string) {
    const label = this.picker.locator('.monaco-list-row .label-name').getByText(title, { exact: true }).first();
    // Whatever is still loading, such as a walkthrough or a terminal, takes the focus and so closes the palette. The look
    // and the click are therefore one step, after which the command has either run or can safely be tried again.
    await eventually(async () => {
      await this.page.keyboard.press('F1');
      await this.picker.locator('input[type="text"]').fill(`>${title}`, { timeout: 5000 });
      await label.click({ trial: true, timeout: 5000 });
      const clickIfShown = (element: HTMLElement) => element.checkVisibility() && (element.click(), true);
      assert.ok(await label.evaluate(clickIfShown, undefined, { timeout: 5000 }), 'the palette has closed');
    }, WAIT_MS);
  }

  /** Baton's commands that the palette offers now. */
  async palette() {
    await this.page.keyboard.press('F1');
    await this.picker.locator('input[type="text"]').fill('>Baton: ');
    await this.option('Baton: ').waitFor();
    const labels = new Set<string>();
    // The list draws only the rows that are in sight.
    for (let page = 0; page < 6; page++) {
      for (const label of await this.picker.locator('.label-name').allInnerTexts()) labels.add(label);
      await this.page.keyboard.press('PageDown');
    }
    await this.page.keyboard.press('Escape');
    return [...labels].flatMap((label) => /^Baton: (?!Focus on)(.*)/.exec(label)?.[1] ?? []).sort();
  }

  /** Answers the input box whose prompt is `prompt`. Without `text` it takes what is there. */
  async answer(prompt: string | RegExp, text?: string) {
    await this.picker.locator('.quick-input-message').filter({ hasText: prompt }).waitFor();
    if (text !== undefined) await this.picker.locator('input[type="text"]').fill(text);
    await this.page.keyboard.press('Enter');
  }

  /** A button that shows on a row while the pointer is over it. */
  async rowAction(text: string | RegExp, action: string) {
    await this.row(text).hover();
    // The editor drops a click on a row that it is still drawing, and shows no sign of when it has finished.
    await this.page.waitForTimeout(1000);
    await this.row(text).getByRole('button', { name: action }).click();
  }

  /** Folds a view away, to make room for the others. */
  collapse(view: string) {
    return this.page.locator('.sidebar .pane-header').getByRole('heading', { name: view }).click();
  }

  commitHandoff() {
    return this.page.locator('.editor-actions').getByRole('button', { name: 'Commit Handoff' }).click();
  }

  clipboard() {
    return this.page.evaluate<string>('navigator.clipboard.readText()');
  }

  async screenshot(name: string) {
    const folder = path.join(CHECKOUT, 'out', 'screenshots');
    mkdirSync(folder, { recursive: true });
    await this.page.screenshot({ path: path.join(folder, `${name.replace(/\W+/g, '-').slice(0, 80)}.png`) });
  }
}
