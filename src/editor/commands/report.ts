import { t } from '@vscode/l10n';
import { readReport } from '../../report/report';
import type { Command } from '../services';
import { agentHomes } from '../settings';
import { chooseFolder } from './choose';
import { inStatusBar } from './progress';

export const showReport: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const report = await inStatusBar(
    t('Reading the transcripts and the history'),
    readReport(await folder.open(), agentHomes()),
  );
  services.report.show(t('Report: {0}', folder.name), report);
};
