// Running the check, and showing its result.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { acceptFailures, runCheck, shownCheck } from '../../evidence/check';
import { reportOf } from '../../evidence/check-report';
import { canAccept, describeCheck, isHealthy } from '../../evidence/check-result';
import { settingsFile } from '../../git/project';
import { detectToolchain } from '../../init/toolchain';
import { readJournal } from '../../journal/journal';
import { readLog } from '../../journal/logs';
import { saveSetting } from '../../notes/write';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { chooseFolder, chooseProject } from './choose';
import { askText } from './input';
import { requireSaved } from './preconditions';
import { withOutput } from './progress';

export const checkProject: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  let project = await folder.open();
  if (project.config.check === undefined && project.problems.length === 0) {
    const settings = await settingsFile(project);
    const command = await askText({
      title: t('Run Check'),
      prompt: t('One command that tells whether the project is healthy. It is saved in {0}.', settings),
      value: (await detectToolchain(project)).check,
    });
    await requireSaved(folder, [settings]);
    await saveSetting(project, ['check'], command);
    const report = project.config.checkReport === undefined ? reportOf(command) : undefined;
    if (report !== undefined) await saveSetting(project, ['checkReport'], report);
    project = await folder.open();
  }
  const result = await withOutput(t('Running {0}', project.config.check ?? ''), (options) =>
    runCheck(project, options),
  );
  const message = t('Check: {0}', localize(describeCheck(result)));
  const where = { folder: folder.key };
  if (isHealthy(result)) showSuccess(message);
  else if (result.reason !== 'cancelled') {
    notify('warning', message, {
      [t('Show Output')]: commandAction('baton.showCheckOutput', where),
      ...(canAccept(result) && { [t('Accept as Old Failures')]: commandAction('baton.acceptFailures', where) }),
    });
  }
};

export const acceptCheckFailures: Command = async (services, target) => {
  showSuccess(t('Check: {0}', localize(describeCheck(await acceptFailures(await chooseProject(services, target))))));
};

export const showCheckOutput: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const last = await shownCheck(project, await readJournal(project));
  if (last) {
    const [summary, output] = [describeCheck(last, 100), await readLog(project, last.log)];
    await services.documents.show('Check.log', `$ ${last.command ?? ''}\n${localize(summary)}\n\n${localize(output)}`);
  } else {
    notify('info', t('The check has not been run here yet.'), {
      [t('Run Check')]: commandAction('baton.check', target),
    });
  }
};
