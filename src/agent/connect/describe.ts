// A plan in words, for the user to agree to.
import { visibly } from '../../base/text';
import { AGENTS } from '../../context/agents';
import { changedLines } from '../../handoff/line-diff';
import { batonInShell } from '../baton-command';
import type { Client } from './clients';
import { isChange, type Plan } from './plan';

export function describeWrites({ steps }: Plan): string[] {
  return steps.filter(isChange).flatMap(({ file, old, text, excluded }) => {
    if (text === undefined) return [`${file}: removed, since only Baton’s entries were in it`, ''];
    const heading = `${file}: ${old ? 'changed' : 'created'}${excluded ? ', and kept out of commits through .git/info/exclude' : ''}`;
    return [heading, ...changedLines(old?.text ?? '', text), ''];
  });
}

export function describeGrant({ client, grant: { allowed }, newlyAllowed }: Plan): string[] {
  const { name } = AGENTS[client.id];
  const isMixed = newlyAllowed.length < allowed.length;
  return [
    `${name} may use Baton’s MCP tools without asking you. They edit the state files, and commit with your git hooks.`,
    allowed.length === 0
      ? 'There is no check or verify command, so hooks and MCP may run none.'
      : 'Hooks and MCP may run these commands, word for word, outside any sandbox:',
    ...allowed.map((command) => `  ${visibly(command)}${isMixed && newlyAllowed.includes(command) ? '   (new)' : ''}`),
    `Any other command goes through ${name}’s own shell and its permission prompts. Connect again to allow new ones.`,
  ];
}

/** What the agent lacks because private mode leaves a settings file alone. */
export function describeUntouched({ client, untouched }: { client: Client; untouched: readonly string[] }): string[] {
  const { name } = AGENTS[client.id];
  return untouched.map((file) =>
    file === client.files[0].name
      ? `Private mode leaves ${file} alone, since git sees it. ${name} gets no hooks here: begin each session with \`baton brief\`.`
      : `Private mode leaves ${file} alone, since git sees it. ${name} uses Baton through its shell. For the MCP tools too, run \`${client.word} mcp add baton -- ${batonInShell()} mcp\`.`,
  );
}
