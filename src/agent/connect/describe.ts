// Describes a plan, so that the user can agree to it.
import path from 'node:path';
import type { Connector } from '../../adapters/connector';
import { listSome, msg, sentences, type Text } from '../../base/message';
import { escapeInvisible } from '../../base/text';
import { changedLines } from '../../handoff/merge';
import { batonInShell } from '../baton-command';
import { isChange, type ConnectPlan, type FileStep } from './plan';
import type { RepositoryPlan } from './worktrees';

export function describeWrites({ steps }: ConnectPlan): Text[] {
  return steps.filter(isChange).flatMap(({ file, old, text, excluded }) => {
    if (text === undefined) return [msg`${file}: removed, since only Baton’s entries were in it`, ''];
    const change = old ? msg`${file}: changed` : msg`${file}: created`;
    const heading = excluded ? msg`${change}, and kept out of commits through .git/info/exclude` : change;
    return [heading, ...changedLines(old?.text ?? '', text), ''];
  });
}

export function describeGrant({ connector, grant: { allowed, relay }, newlyAllowed, untouched }: ConnectPlan): Text[] {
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
    msg`This applies to every worktree of the repository, and to those that you add later.`,
    msg`Any other command goes through ${name}’s own shell and its permission prompts. Connect again to allow new ones.`,
    ...(connector.relay && relay.includes(connector.id)
      ? [
          sentences(
            msg`After a handoff at the threshold, ${name} goes on in a fresh context without asking you.`,
            connector.relay.about,
          ),
        ]
      : []),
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

/** What the plan does outside the project's own checkout. A change that git will see is shown in full. */
export function describeOthers({ others, steps, staysIn, connector }: RepositoryPlan): Text[] {
  const changed = others.filter(({ plan }) => plan.steps.some(isChange));
  const isHidden = ({ file }: FileStep): boolean => steps.some((step) => step.file === file && step.excluded);
  const visible = changed.flatMap(({ project, plan }) => {
    const own = connector.id in plan.grant.connected ? plan.steps.filter((step) => !isHidden(step)) : [];
    return describeWrites({
      ...plan,
      steps: own.map((step) => ({ ...step, file: path.join(project.root, step.file) })),
    });
  });
  const roots = changed.map(({ project }) => project.root);
  return [
    ...visible,
    ...(roots.length > 0 ? [msg`The same applies to the other worktrees: ${listSome(roots, 5)}`, ''] : []),
    ...(staysIn.length > 0
      ? [msg`${connector.name} stays connected in ${listSome(staysIn, 5)}, until you disconnect it there.`]
      : []),
  ];
}
