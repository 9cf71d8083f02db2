// Shows the features that have a command in the editor's Testing view.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError, textOfError } from '../base/errors';
import { localize } from '../base/localize';
import type { Text } from '../base/message';
import { describeReceipt, type JudgedFeature } from '../evidence/receipts';
import { listFeatures, NotRunError, verifyFeature } from '../evidence/verify';
import { Cancelled } from './commands/input';
import { checkTrust, requireSaved } from './commands/preconditions';
import { signalOf } from './commands/progress';
import { withoutIcons } from './escape';
import type { Folder } from './folder';
import { notify } from './notify';
import type { Workspace } from './workspace';

export class FeatureTests implements vscode.Disposable {
  /** Created only when there is a feature to show, because it adds an icon to the activity bar. */
  controller: vscode.TestController | undefined;
  private readonly features = new WeakMap<vscode.TestItem, { folder: Folder; key: string }>();
  private readonly subscription: vscode.Disposable;
  private shown = '[]';

  constructor(private readonly workspace: Workspace) {
    this.subscription = workspace.onDidChange(() => this.refresh());
  }

  async runAll(folder: Folder): Promise<void> {
    await folder.reload();
    const include = this.leaves().filter((item) => this.features.get(item)?.folder === folder);
    await vscode.commands.executeCommand('workbench.view.extension.test');
    await this.run(new vscode.TestRunRequest(include));
  }

  private refresh(): void {
    const lists = this.workspace.folders.flatMap((folder) => {
      const { file = '', items = [] } = folder.status?.features ?? {};
      const runnable = items.filter(({ command }) => command !== null);
      return runnable.length > 0 ? [{ folder, file, runnable }] : [];
    });
    const shown = JSON.stringify(
      lists.map(({ folder, file, runnable }) => [
        folder.key,
        file,
        runnable.map(({ id, key, line, command }) => [id, key, line, command]),
      ]),
    );
    if (shown === this.shown) return;
    this.shown = shown;
    const controller = (this.controller ??= this.createController());
    const groups = lists.map(({ folder, file, runnable }) => {
      const label = withoutIcons(lists.length > 1 ? folder.name : file);
      const group = controller.createTestItem(folder.key, label, folder.uriOf(file));
      const unique = [...new Map(runnable.map((feature) => [feature.key, feature])).values()];
      group.children.replace(unique.map((feature) => this.itemOf(controller, folder, file, feature)));
      return group;
    });
    controller.items.replace(groups);
  }

  private itemOf(
    controller: vscode.TestController,
    folder: Folder,
    file: string,
    feature: JudgedFeature,
  ): vscode.TestItem {
    const item = controller.createTestItem(feature.key, withoutIcons(feature.title), folder.uriOf(file));
    item.description = withoutIcons(feature.command ?? '');
    item.range = new vscode.Range(feature.line - 1, 0, feature.line - 1, 0);
    this.features.set(item, { folder, key: feature.key });
    return item;
  }

  private createController(): vscode.TestController {
    const controller = vscode.tests.createTestController('baton.features', t('Baton Features'));
    controller.createRunProfile(t('Verify'), vscode.TestRunProfileKind.Run, (request) => this.run(request), true);
    return controller;
  }

  private leaves(from?: readonly vscode.TestItem[]): vscode.TestItem[] {
    const members = (items: vscode.TestItemCollection | undefined): vscode.TestItem[] =>
      Array.from(items ?? [], ([, item]) => item);
    return (from ?? members(this.controller?.items)).flatMap((item) =>
      item.children.size > 0 ? members(item.children) : [item],
    );
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    if (!this.controller || !checkTrust()) return;
    const excluded = new Set(this.leaves(request.exclude ?? []));
    const items = this.leaves(request.include).filter((item) => !excluded.has(item));
    const run = this.controller.createTestRun(request);
    const signal = signalOf(run.token);
    for (const item of items) run.enqueued(item);
    const notRun: NotRunError[] = [];
    try {
      for (const item of items) {
        const obstacle = signal.aborted ? undefined : await this.verify(run, item, signal);
        if (obstacle) notRun.push(obstacle);
      }
    } catch (error) {
      if (!(error instanceof Cancelled)) throw error;
    } finally {
      run.end();
    }
    if (notRun[0]) {
      const cause = localize(notRun[0].reason);
      notify('warning', t('{0} of {1} not run, and left unchanged: {2}.', notRun.length, items.length, cause));
    }
  }

  private async verify(
    run: vscode.TestRun,
    item: vscode.TestItem,
    signal: AbortSignal,
  ): Promise<NotRunError | undefined> {
    const { folder, key } = this.features.get(item) ?? {};
    if (!folder) return undefined;
    await requireSaved(folder);
    const print = (text: Text): void => run.appendOutput(localize(text).replace(/\r?\n/g, '\r\n'), undefined, item);
    run.started(item);
    try {
      const project = await folder.open();
      const feature = (await listFeatures(project)).find((candidate) => candidate.key === key);
      if (!feature) throw new BatonError('usage', t('This feature has been reworded or removed from the list.'));
      print(`$ ${feature.command ?? ''}\n`);
      const { receipt, output } = (await verifyFeature(project, feature, { signal, onOutput: print })) ?? {};
      if (!receipt) run.skipped(item);
      else if (receipt.outcome === 'passed') run.passed(item, receipt.durationMs);
      else {
        const message = `${localize(describeReceipt(receipt))}\n\n${output ?? ''}`;
        run.failed(item, new vscode.TestMessage(message), receipt.durationMs);
      }
    } catch (error) {
      if (error instanceof NotRunError) {
        run.skipped(item);
        return error;
      }
      run.errored(item, new vscode.TestMessage(localize(textOfError(error))));
    }
    return undefined;
  }

  dispose(): void {
    this.subscription.dispose();
    this.controller?.dispose();
  }
}
