// The relay's switch.
import { t } from '@vscode/l10n';
import { describeOthers, describeWrites } from '../../agent/connect/describe';
import { isChange } from '../../agent/connect/plan';
import { applyEverywhere, planRelaySwitch } from '../../agent/connect/worktrees';
import { localize } from '../../base/localize';
import { notify, showSuccess } from '../notify';
import { canTurnOn } from '../relay/outlook';
import type { Command } from '../services';
import { chooseFolder, chooseItem } from './choose';
import { agreeTo, describeRelay, diffSection } from './consent';
import { filesOf, requireSaved } from './preconditions';

export function switchRelay(isOn: boolean): Command {
  return async (services, target) => {
    const folder = await chooseFolder(services, target);
    await folder.reload();
    const { connector } = await chooseItem(
      folder.connections.filter((connection) => (isOn ? canTurnOn(connection) : connection.relays)),
      target.id,
      ({ connector: { id, name } }) => ({ id, label: name }),
      isOn ? t('No connected agent has a relay to turn on. Run Connect Agent first.') : t('The relay is already off.'),
    );
    const { name } = connector;
    const project = await folder.open();
    await requireSaved(folder, filesOf((await planRelaySwitch(project, connector, isOn)).steps.filter(isChange)));
    const plan = await planRelaySwitch(project, connector, isOn);
    const written = plan.steps.filter(isChange);
    const writes = [plan, ...plan.others.map((other) => other.plan)].some(({ steps }) => steps.some(isChange));
    if (isOn && writes) {
      const preview = [
        `# ${t('Turn the relay on for {0}', name)}`,
        '',
        ...describeRelay(connector),
        t('It allows no new command. You must restart {0} afterwards.', name),
        '',
        ...diffSection(t('What it writes'), [...describeWrites(plan), ...describeOthers(plan)]),
      ];
      await agreeTo(services, 'Relay.md', preview, t('Turn the relay on for {0}, as shown below?', name), [
        { label: `$(sync) ${t('Turn Relay On')}`, description: t('Files to write: {0}.', written.length) },
      ]);
      await requireSaved(folder, filesOf(written));
    }
    await services.cli;
    await applyEverywhere(project, plan);

    const done = isOn ? t('The relay is on for {0}.', name) : t('The relay is off for {0}.', name);
    if (writes) {
      const hasNewHooks = written.some(({ file }) => file === connector.files[0].name);
      const nextStep = hasNewHooks ? [localize(connector.nextStep)] : [];
      notify('info', [done, t('Restart {0} for this to take effect.', name), ...nextStep].join(' '));
    } else if (isOn) notify('info', [done, ...describeRelay(connector)].join(' '));
    else showSuccess(done);
  };
}
