// Describes a plan, so that the user can agree to it.
import type { Connector } from '../../adapters/connector';
import { msg, sentences, type Text } from '../../base/message';
import { escapeInvisible } from '../../base/text';
import { changedLines } from '../../handoff/merge';
import { batonInShell } from '../baton-command';
import { isChange, type ConnectPlan } from './plan';

export function describeWrites({ steps }: ConnectPlan): Text[] {
  return steps.filter(isChange).flatMap(({ file, old, text, excluded }) => {
    if (text === undefined) return [msg`${file}: removed, since only Baton’s entries were in it`, ''];
    const change = old ? msg`${file}: changed` : msg`${file}: created`;
    const heading = excluded ? msg`${change}, and kept out of commits through .git/info/exclude` : change;
    return [heading, ...changedLines(old?.text ?? '', text), ''];
  });
}

export function describeGrant({ connector, grant: { allowed }, newlyAllowed, untouched }: ConnectPlan): Text[] {
  const { name, files } = connector;
  const server = files.find(({ provides }) => provides === 'tools') ?? files[0];
  const tools = untouched.includes(server.name) ? 'absent' : connector.tools;
  const marked = newlyAllowed.length < allowed.length ? newlyAllowed : [];
  return [
    ...{
      approved: [
        msg`${name} may use Baton’s MCP tools without asking you. They edit the state files, and commit with your git hooks.`,
      ],
      asked: [msg`${name} gets Baton’s MCP tools. They edit the state files, and commit with your git hooks.`],
      absent: [],
    }[tools],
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
export function describeUntouched({
  connector,
  untouched,
}: {
  connector: Connector;
  untouched: readonly string[];
}): Text[] {
  const { name, files } = connector;
  const lost = files.filter((file) => untouched.includes(file.name));
  const command = connector.addServer?.(batonInShell());
  // The hook gives the routine to an agent that lacks it.
  return lost.flatMap(({ name: file, provides }) => {
    if (provides === 'instructions') return [];
    if (provides === 'hooks') {
      return msg`Private mode leaves ${file} alone, since git sees it. ${name} gets no hooks here: begin each session with \`baton brief\`.`;
    }
    const loss = msg`Private mode leaves ${file} alone, since git sees it. ${name} uses Baton through its shell.`;
    return sentences(loss, command !== undefined && msg`For the MCP tools too, run \`${command}\`.`);
  });
}
