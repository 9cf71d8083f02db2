// Uses the editor's window as a person would, finding things by their labels.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { CHECKOUT, eventually } from '../project';

export const WAIT_MS = 40_000;

export class Workbench {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(WAIT_MS);
  }

  async showSidebar() {
    const icon = this.page.locator('.activitybar .action-item:has([aria-label^="Baton"])');
    await icon.waitFor({ timeout: 90_000 });
    if ((await icon.getAttribute('aria-selected')) !== 'true') await icon.click();
    // A tooltip would cover the rows.
    await this.page.mouse.move(800, 400);
  }

  /** Waits for the window, and for the project in Baton's sidebar. */
  async ready() {
    await this.showSidebar();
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

  /** The page of the one open webview. */
  get webview() {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  }

  get reviewTab() {
    return this.page.locator('.tab').filter({ hasText: /^Handoff: / });
  }

  row(text: string | RegExp) {
    return this.page.locator('.sidebar .monaco-list-row').filter({ hasText: text });
  }

  /** A notification, in a corner of the window or in the open list. */
  toast(text: string | RegExp) {
    return this.page.locator('.notification-list-item').filter({ hasText: text });
  }

  /** A toast hides itself after some seconds, and stays in this list until it is answered. */
  async showNotifications() {
    const list = this.page.locator('.notifications-center.visible');
    if (!(await list.isVisible())) await this.page.locator('[id="status.notifications"]').click();
    await list.waitFor();
  }

  /** A line of an open document. */
  line(text: string | RegExp) {
    return this.page.locator('.view-line').filter({ hasText: text }).first();
  }

  /** Waits until Baton's status bar item says this. */
  shows(text: string) {
    return this.statusItem.filter({ hasText: text }).waitFor();
  }

  option(text: string | RegExp) {
    return this.picker.locator('.monaco-list-row').filter({ hasText: text }).first();
  }

  /** The labels of the picker's first rows, once it offers `expected`. */
  async options(expected: string) {
    await this.option(expected).waitFor();
    // The list reuses its elements, so they are in no order, and may have a hidden label from an earlier use.
    const count = await this.picker.locator('.monaco-list-row').count();
    const labelOf = (index: number) =>
      this.picker.locator(`.monaco-list-row[data-index="${index}"] .label-name`).first();
    return Promise.all(Array.from({ length: count }, async (_, index) => (await labelOf(index).innerText()).trim()));
  }

  async command(title: string) {
    const label = this.picker.locator('.monaco-list-row .label-name').getByText(title, { exact: true }).first();
    // Whatever is still loading, such as a walkthrough or a terminal, takes the focus and so closes the palette. The
    // look and the click are therefore one step, after which the command has either run or can safely be tried again.
    await eventually(async () => {
      // F1 would list every command first.
      await this.page.keyboard.press('ControlOrMeta+P');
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
    const button = this.row(text).getByRole('button', { name: action });
    // The row may move from under the pointer.
    await eventually(async () => {
      await this.row(text).hover();
      await button.click({ trial: true, timeout: 2000 });
    }, WAIT_MS);
    // A click of the mouse is lost if the row is redrawn between the press and the release.
    await this.row(text).getByRole('button', { name: action, includeHidden: true }).dispatchEvent('click');
  }

  /** Shows a row's children. The editor may remember them as shown from the last project. */
  async expand(text: string | RegExp) {
    if ((await this.row(text).getAttribute('aria-expanded')) === 'false') await this.row(text).click();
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
    const folder = path.join(
      CHECKOUT,
      'out',
      'screenshots',
      JSON.parse(process.env.BATON_TEST_EDITOR ?? '{}').version ?? '',
    );
    mkdirSync(folder, { recursive: true });
    await this.page.screenshot({ path: path.join(folder, `${name.replace(/\W+/g, '-').slice(0, 80)}.png`) });
  }
}
