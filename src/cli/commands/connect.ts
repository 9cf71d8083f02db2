import { Argument } from '@commander-js/extra-typings';
import { requirePerson } from '../../agent/agents-shell';
import { applyPlan } from '../../agent/connect/apply';
import { CLIENTS, type Client } from '../../agent/connect/clients';
import { describeGrant, describeUntouched, describeWrites } from '../../agent/connect/describe';
import { isChange, planConnect, planDisconnect, type Plan } from '../../agent/connect/plan';
import { describeFinding, diagnose } from '../../agent/doctor';
import { BatonError } from '../../base/errors';
import { installStableCli } from '../../base/stable-cli';
import { AGENTS } from '../../context/agents';
import { jsonOption, type Cli } from '../cli';

const DRY_RUN = ['--dry-run', 'show what would be written, and write nothing'] as const;

function agentArgument(): Argument<'<agent>', undefined, Client> {
  const words = Object.values(CLIENTS).map(({ word }) => word);
  return new Argument('<agent>', words.join(' or ')).argParser((word) => {
    const client = Object.values(CLIENTS).find((known) => known.word === word || known.id === word);
    if (!client) throw new BatonError('usage', `Baton cannot connect “${word}”. Name ${words.join(' or ')}.`);
    return client;
  });
}

export function addConnect(cli: Cli): void {
  cli.program
    .command('connect')
    .description('add Baton’s hooks and MCP server to an agent’s settings for this project')
    .addArgument(agentArgument())
    .option(...DRY_RUN)
    .option('-y, --yes', 'do not ask first')
    .addOption(jsonOption())
    .action(async (client, options) => {
      if (!options.dryRun) requirePerson('connect an agent, since that allows commands');
      const project = await cli.project();
      const plan = await planConnect(project, client);
      const { name } = AGENTS[client.id];
      cli.announce(options, [...describeWrites(plan), ...describeUntouched(plan), ...describeGrant(plan), '']);
      if (!options.dryRun) {
        await cli.requireConsent(options, `Connect ${name}?`, 'Nothing was written.');
        await installStableCli(__dirname);
        await applyPlan(project, plan);
      }
      const outcome = plan.steps.some(isChange) ? `${name} is connected.` : `${name}’s settings needed no change.`;
      cli.report(
        options,
        { ...planJson(plan), allowed: plan.grant.allowed, next: client.nextStep },
        options.dryRun
          ? ['A dry run; nothing was written.']
          : [`${outcome} ${client.nextStep}`, '`baton doctor` shows whether the hooks have fired.'],
      );
    });
}

export function addDisconnect(cli: Cli): void {
  cli.program
    .command('disconnect')
    .description('remove what connect added')
    .addArgument(agentArgument())
    .option(...DRY_RUN)
    .addOption(jsonOption())
    .action(async (client, options) => {
      const project = await cli.project();
      const plan = await planDisconnect(project, client);
      if (!options.dryRun) await applyPlan(project, plan);
      const outcome = `${AGENTS[client.id].name} ${plan.steps.some(isChange) ? 'is disconnected' : 'was not connected'}.`;
      cli.report(options, planJson(plan), [
        ...describeWrites(plan),
        options.dryRun ? 'A dry run; nothing was written.' : outcome,
      ]);
    });
}

function planJson({ client, steps, untouched }: Plan): object {
  return {
    agent: client.id,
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
    .description('show which agents are connected, and whether their hooks have fired; exit 1 if something is broken')
    .addOption(jsonOption())
    .action(async (options) => {
      const { connections, findings } = await diagnose(await cli.project());
      const agents = connections.map(({ client, missing, firedAt }) => ({
        agent: client.id,
        connected: missing.length === 0,
        fired: firedAt !== null,
        firedAt,
      }));
      cli.report(options, { agents, findings }, findings.map(describeFinding));
      if (findings.some(({ level }) => level === 'problem')) cli.exitCode = 1;
    });
}
