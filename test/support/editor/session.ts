// One installed editor, shared by the tests of a suite.
import assert from 'node:assert/strict';
import { launchInstalled } from './launch';
import type { Editor } from './provide';
import { Workbench } from './workbench';

export function editorUnderTest(): Editor {
  return JSON.parse(process.env.BATON_TEST_EDITOR ?? assert.fail('Run these with `npm test -- ui`.'));
}

/** Call it inside `describe`. A failed test leaves a screenshot in out/screenshots, and prints the extension's log. */
export function useEditor(options: Parameters<typeof launchInstalled>[2] = {}) {
  let editor: Awaited<ReturnType<typeof launchInstalled>> | undefined;
  let workbench: Workbench | undefined;

  before(async () => {
    editor = await launchInstalled(editorUnderTest(), process.env, options);
  });

  afterEach(async function () {
    if (this.currentTest?.state !== 'failed') return;
    await workbench?.screenshot(`failed ${this.currentTest.title}`);
    console.error(editor?.log());
  });

  after(async () => {
    const log = editor?.log() ?? '';
    await editor?.close();
    assert.doesNotMatch(log, /\[error\]/);
  });

  return async (target: string) => (workbench = new Workbench(await (editor ?? assert.fail()).open(target)));
}
