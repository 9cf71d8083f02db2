import { Option } from '@commander-js/extra-typings';
import { BatonError } from '../../base/errors';
import { oneLine } from '../../base/text';
import { describeProposal, proposeRetirement, withdrawRetirement } from '../../evidence/guard/retire';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addRetire(program: Program): void {
  program
    .command('retire')
    .description('propose to set a feature aside; the list changes when a person accepts')
    .argument('<id>', 'the feature')
    .option('--why <text>', 'the reason')
    .option('--blocked', 'it is still wanted, but cannot be built for now')
    .addOption(new Option('--withdraw', 'take the proposal back, or decline it').conflicts(['why', 'blocked']))
    .option(...JSON_FLAG)
    .action(async (id, options) => {
      if (!options.withdraw && options.why === undefined) {
        throw new BatonError('usage', 'Say why the feature should be retired, with --why.');
      }
      const project = await locateProject(program);
      if (options.why !== undefined) {
        const proposal = await proposeRetirement(project, id, options.why, options.blocked ? 'blocked' : 'superseded');
        report(options, proposal, [describeProposal(proposal)]);
      } else if (await withdrawRetirement(project, id)) {
        report(options, { feature: id, withdrawn: true }, [`Feature ${oneLine(id)} stays.`]);
      } else throw new BatonError('usage', `Nobody has proposed to retire feature ${oneLine(id)}.`);
    });
}
