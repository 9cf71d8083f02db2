// Describes a plan, so that the user can agree to it.
import { msg, type Text } from '../../base/message';
import { escapeInvisible } from '../../base/text';
import { AGENTS } from '../../context/agents';
import { changedLines } from '../../handoff/merge';
import { batonInShell } from '../baton-command';
import type { Client } from './clients';
import { isChange, type ConnectPlan } from './plan';

export function describeWrites({ steps }: ConnectPlan): Text[] {
  return steps.filter(isChange).flatMap(({ file, old, text, excluded }) => {
    if (text === undefined) return [msg`${file}: removed, since only Baton’s entries were in it`, ''];
    const change = old ? msg`${file}: changed` : msg`${file}: created`;
    const heading = excluded ? msg`${change}, and kept out of commits through .git/info/exclude` : change;
    return [heading, ...changedLines(old?.text ?? '', text), ''];
  });
}

export function describeGrant({ client, grant: { allowed }, newlyAllowed }: ConnectPlan): Text[] {
  const { name } = AGENTS[client.id];
  const marked = newlyAllowed.length < allowed.length ? newlyAllowed : [];
  return [
    msg`${name} may use Baton’s MCP tools without asking you. They edit the state files, and commit with your git hooks.`,
    allowed.length === 0
      ? msg`There is no check or verify command, so hooks and MCP may run none.`
      : msg`Hooks and MCP may run exactly these commands, outside any sandbox:`,
    ...allowed.map((command) =>
      marked.includes(command) ? msg`  ${escapeInvisible(command)}   (new)` : `  ${escapeInvisible(command)}`,
    ),
    msg`Any other command goes through ${name}’s own shell and its permission prompts. Connect again to allow new ones.`,
  ];
}

/** What the agent loses because private mode does not write to a settings file. */
export function describeUntouched({ client, untouched }: { client: Client; untouched: readonly string[] }): Text[] {
  const { name } = AGENTS[client.id];
  return untouched.map((file) =>
    file === client.files[0].name
      ? msg`Private mode leaves ${file} alone, since git sees it. ${name} gets no hooks here: begin each session with \`baton brief\`.`
      : msg`Private mode leaves ${file} alone, since git sees it. ${name} uses Baton through its shell. For the MCP tools too, run \`${client.word} mcp add baton -- ${batonInShell()} mcp\`.`,
  );
}
