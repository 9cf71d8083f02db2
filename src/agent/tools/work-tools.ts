// The tools for work that waits. None of them answers, approves or settles: that is the user's.
import { BatonError } from '../../base/errors';
import type { Project } from '../../git/project';
import { deliver as deliverFile } from '../../work/deliverables';
import { openMatter, resolveMatter, type NewMatter } from '../../work/matters';
import { boolean, optional, string, strings, tool } from './tool';

const OVER = optional(string, 'Id of one to close');

export const ask = tool({
  about: 'Ask the user, who may take days. Go on with other work.',
  parameters: { text: string, option: optional(strings) },
  async run({ text, option }, { project }) {
    const { id } = await openMatter(project, { kind: 'question', text, options: option });
    return [`Asked as ${id}. The answer will come in a message from Baton, or in a brief. Do not wait for it.`];
  },
});

export const wait = tool({
  about: 'Record an awaited outside result.',
  parameters: {
    text: optional(string),
    until: optional(string, 'Command that then exits 0'),
    over: OVER,
  },
  run: async ({ text = '', until, over }, { project }) => [
    await openOrClose(project, { kind: 'wait', text, until }, over),
    until !== undefined && 'Its command is polled once the user has allowed it.',
  ],
});

export const block = tool({
  about: 'Record a missing precondition, like a login.',
  parameters: { text: optional(string), over: OVER },
  run: async ({ text = '', over }, { project }) => [await openOrClose(project, { kind: 'block', text }, over)],
});

export const deliver = tool({
  about: 'Mark a file as a result for the user, not a working file.',
  parameters: {
    path: string,
    title: string,
    draft: optional(boolean),
  },
  async run({ path, title, draft = false }, { project }) {
    return [`Delivered ${(await deliverFile(project, path, title, draft)).path}${draft ? ' as a draft' : ''}.`];
  },
});

async function openOrClose(project: Project, matter: NewMatter, over: string | undefined): Promise<string> {
  if (over === undefined) return `Recorded as ${(await openMatter(project, matter)).id}.`;
  if (matter.text) throw new BatonError('usage', 'Give "text" or "over", not both.');
  return `Closed ${(await resolveMatter(project, over, { by: 'agent', answer: null })).id}.`;
}
