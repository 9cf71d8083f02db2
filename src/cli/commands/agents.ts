// The commands that integrate an agent: connect, disconnect, doctor, mcp and hook.
import { Argument, Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import type { Connector } from '../../adapters/connector';
import { CONNECTORS } from '../../adapters/registry';
import { requirePerson } from '../../agent/agents-shell';
import { hasHooks } from '../../agent/connect/connections';
import { describeGrant, describeOthers, describeUntouched, describeWrites } from '../../agent/connect/describe';
import { readGrant } from '../../agent/connect/grant';
import { isChange, type ConnectPlan } from '../../agent/connect/plan';
import { describeActivePlugin } from '../../agent/connect/plugin';
import { applyEverywhere, planConnectEverywhere, planDisconnectEverywhere } from '../../agent/connect/worktrees';
import { describeFinding, diagnoseProject } from '../../agent/doctor';
import { serveMcp } from '../../agent/mcp/server';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { msg, orList, sentences } from '../../base/message';
import { installStableCli } from '../../base/stable-cli';
import { jsonOption, type Cli } from '../cli';

function agentArgument(): Argument<'<agent>', undefined, Connector> {
  const choices = orList(CONNECTORS.map(({ word }) => word));
  return new Argument('<agent>', localize(choices)).argParser((word) => {
    const connector = CONNECTORS.find((known) => known.word === word || known.agents.includes(word));
    if (!connector) throw new BatonError('usage', msg`Baton cannot connect “${word}”. Use ${choices}.`);
    return connector;
  });
}

export function addConnect(cli: Cli): void {
  cli.program
    .command('connect')
    .summary(t('add Baton’s hooks and MCP server to an agent'))
    .description(t('add Baton’s hooks and MCP server to an agent’s settings for this project'))
    .addArgument(agentArgument())
    .option('--relay', t('after a handoff at the threshold, go on in a fresh context with no keystroke'))
    .option('--no-relay', t('turn that off'))
    .option('--dry-run', t('show what would be written, and write nothing'))
    .option('-y, --yes', t('do not ask first'))
    .addOption(jsonOption())
    .action(async (connector, options) => {
      if (!options.dryRun) requirePerson(msg`Only a person can connect an agent, since that allows commands.`);
      const project = await cli.project();
      const plan = await planConnectEverywhere(project, connector, { relay: options.relay });
      const { name, nextStep } = plan.connector;
      cli.announce(options, [
        ...describeWrites(plan),
        ...describeOthers(plan),
        ...describeUntouched(plan),
        ...describeGrant(plan),
        '',
      ]);
      if (!options.dryRun) {
        await cli.requireConsent(options, msg`Connect ${name}?`, msg`Nothing was written.`);
        await installStableCli(__dirname);
        await applyEverywhere(project, plan);
      }
      const outcome = plan.steps.some(isChange)
        ? msg`${name} is connected.`
        : msg`${name}’s settings needed no change.`;
      const lines = options.dryRun
        ? [msg`Dry run: nothing was written.`]
        : hasHooks({ ...plan, missing: [] })
          ? [sentences(outcome, nextStep), msg`Run \`baton doctor\` to see whether the hooks have fired.`]
          : [msg`${name} is connected, without hooks.`];
      const relay = plan.grant.relay.includes(connector.id);
      cli.report(options, { ...planJson(plan), allowed: plan.grant.allowed, relay, next: nextStep }, lines);
    });
}

export function addDisconnect(cli: Cli): void {
  cli.program
    .command('disconnect')
    .description(t('remove what connect added'))
    .addArgument(agentArgument())
    .option('--dry-run', t('show what would be written, and write nothing'))
    .addOption(jsonOption())
    .action(async (connector, options) => {
      const project = await cli.project();
      const wasConnected = connector.id in (await readGrant(project)).connected;
      const plan = await planDisconnectEverywhere(project, connector);
      if (!options.dryRun) await applyEverywhere(project, plan);
      const { name } = connector;
      const outcome =
        wasConnected || plan.steps.some(isChange) ? msg`${name} is disconnected.` : msg`${name} was not connected.`;
      cli.report(options, planJson(plan), [
        ...describeWrites(plan),
        ...describeOthers(plan),
        options.dryRun ? msg`Dry run: nothing was written.` : outcome,
        ...describeActivePlugin(connector, project.root),
      ]);
    });
}

function planJson({ connector, steps, untouched }: ConnectPlan): object {
  return {
    agent: connector.id,
    untouched,
    files: steps.filter(isChange).map(({ file, old, text, excluded }) => ({
      file,
      action: text === undefined ? 'removed' : old ? 'changed' : 'created',
      excluded,
    })),
  };
}

export function addDoctor(cli: Cli): void {
  cli.program
    .command('doctor')
    .description(t('show which agents are connected, and whether their hooks have fired; exit 1 on a problem'))
    .addOption(jsonOption())
    .action(async (options) => {
      const { connections, findings } = await diagnoseProject(await cli.project());
      const agents = connections.map(({ connector, missing, firedAt, relays }) => ({
        agent: connector.id,
        connected: missing.length === 0,
        fired: firedAt !== null,
        firedAt,
        relay: relays,
      }));
      cli.report(options, { agents, findings }, findings.map(describeFinding));
      if (findings.some(({ level }) => level === 'problem')) cli.exitCode = 1;
    });
}

export function addMcp(cli: Cli): void {
  cli.program
    .command('mcp')
    .description(t('serve Baton’s tools to an agent with the Model Context Protocol on standard input and output'))
    .option('--no-session', t('for an agent whose transcripts Baton cannot read'))
    .addOption(new Option('--agent <id>').hideHelp())
    .action(async ({ session, agent }) =>
      serveMcp({
        folder: await cli.startFolder(),
        isFixed: cli.program.opts().C !== undefined,
        hasSessions: session,
        agent,
      }),
    );
}

/** This only adds the help. `entry.ts` handles the calls. */
export function addHook(cli: Cli): void {
  cli.program
    .command('hook')
    .option('--agent <id>', t('the agent in whose settings the hook is'))
    .description(t('answer an agent’s hook, whose JSON comes on standard input; always exits 0'));
}
