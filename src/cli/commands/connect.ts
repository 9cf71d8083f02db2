import { Argument } from '@commander-js/extra-typings';
import { applyPlan } from '../../agent/connect/apply';
import { CLIENTS, type Client } from '../../agent/connect/clients';
import { describeGrant, describeUntouched, describeWrites } from '../../agent/connect/describe';
import { isChange, planConnect, planDisconnect, type Plan } from '../../agent/connect/plan';
import { BatonError } from '../../base/errors';
import { installStableCli } from '../../base/stable-cli';
import { AGENTS } from '../../context/agents';
import { announce, requireConsent } from '../consent';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';
import { requirePerson } from '../person';

const DRY_RUN = ['--dry-run', 'show what would be written, and write nothing'] as const;

function agentArgument(): Argument<'<agent>', undefined, Client> {
  const words = Object.values(CLIENTS).map(({ word }) => word);
  return new Argument('<agent>', words.join(' or ')).argParser((word) => {
    const client = Object.values(CLIENTS).find((known) => known.word === word || known.id === word);
    if (!client) throw new BatonError('usage', `Baton cannot connect “${word}”. Name ${words.join(' or ')}.`);
    return client;
  });
}

export function addConnect(program: Program): void {
  program
    .command('connect')
    .description('add Baton’s hooks and MCP server to an agent’s settings for this project')
    .addArgument(agentArgument())
    .option(...DRY_RUN)
    .option('-y, --yes', 'do not ask first')
    .option(...JSON_FLAG)
    .action(async (client, options) => {
      if (!options.dryRun) requirePerson('connect an agent, since that allows commands');
      const project = await locateProject(program);
      const plan = await planConnect(project, client);
      const { name } = AGENTS[client.id];
      announce(options, [...describeWrites(plan), ...describeUntouched(plan), ...describeGrant(plan), '']);
      if (!options.dryRun) {
        await requireConsent(options, `Connect ${name}?`, 'Nothing was written.');
        await installStableCli(__dirname);
        await applyPlan(project, plan);
      }
      const outcome = plan.steps.some(isChange) ? `${name} is connected.` : `${name}’s settings needed no change.`;
      report(
        options,
        { ...planJson(plan), allowed: plan.grant.allowed, next: client.nextStep },
        options.dryRun
          ? ['A dry run; nothing was written.']
          : [`${outcome} ${client.nextStep}`, '`baton doctor` shows whether the hooks have fired.'],
      );
    });
}

export function addDisconnect(program: Program): void {
  program
    .command('disconnect')
    .description('remove what connect added')
    .addArgument(agentArgument())
    .option(...DRY_RUN)
    .option(...JSON_FLAG)
    .action(async (client, options) => {
      const project = await locateProject(program);
      const plan = await planDisconnect(project, client);
      if (!options.dryRun) await applyPlan(project, plan);
      const outcome = `${AGENTS[client.id].name} ${plan.steps.some(isChange) ? 'is disconnected' : 'was not connected'}.`;
      report(options, planJson(plan), [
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
