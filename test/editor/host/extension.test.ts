import assert from 'node:assert/strict';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import * as vscode from 'vscode';
import { contributes } from '../../../package.json';
import { READ_ONLY_COMMANDS, TRUSTED_COMMANDS } from '../../../src/editor/commands/table';
import { Documents } from '../../../src/editor/documents';
import type { TestApi } from '../../../src/editor/extension';
import type { Row } from '../../../src/editor/sidebar/row';
import { FEATURE_SHAPES } from '../../fixtures/notes/features';
import { eventually, type TestProject } from '../../support/project';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';
import { openShop } from './shop';

const run = vscode.commands.executeCommand;
const flatten = (rows: Row[]): Row[] => rows.flatMap((row) => [row, ...flatten(row.children?.() ?? [])]);

describe('in the extension host', () => {
  let shop: TestProject;
  let api: TestApi;

  const rows = (view: keyof TestApi['sidebar']['trees']) => flatten(api.sidebar.trees[view].rows());
  const row = (view: Parameters<typeof rows>[0], label: string | RegExp) =>
    eventually(
      () =>
        rows(view).find((candidate) => candidate.label.match(label)) ??
        assert.fail(
          `no row ${label} in ${rows(view)
            .map((other) => other.label)
            .join(' | ')}`,
        ),
    );
  const statusShows = (text: RegExp) => eventually(() => assert.match(api.statusItem.text, text));

  /** Resolves when the meter has ended the next poll that it begins by itself. */
  function nextPoll(onBegin?: () => void) {
    const { meter } = api;
    return new Promise<void>((resolve) => {
      meter.update = () => {
        Reflect.deleteProperty(meter, 'update');
        onBegin?.();
        return meter.update().finally(resolve);
      };
    });
  }

  beforeEach(async () => {
    ({ api, shop } = await openShop());
    await row('progress', 'Next');
    await statusShows(/features/);
  });

  it('registers exactly the commands of the manifest', async () => {
    const views = contributes.views.baton.map(({ id }) => id);
    const isTheEditors = (id: string) =>
      views.some((view) =>
        new RegExp(`^${view}\\.(?:focus|open|removeView|resetViewLocation|toggleVisibility|expand)$`).test(id),
      );
    const registered = (await vscode.commands.getCommands()).filter(
      (id) => id.startsWith('baton.') && !isTheEditors(id),
    );
    assert.deepEqual(registered.sort(), contributes.commands.map(({ command }) => command).sort());
    assert.deepEqual(
      Object.keys({ ...READ_ONLY_COMMANDS, ...TRUSTED_COMMANDS })
        .map((name) => `baton.${name}`)
        .sort(),
      registered,
    );
  });

  it('has loaded neither SDK, and starts no process while idle', async () => {
    const bundles = Object.keys(require.cache).flatMap(
      (file) => /[\\/]dist[\\/](extension|claude|mcp)\.js$/.exec(file)?.[1] ?? [],
    );
    assert.deepEqual(new Set(bundles), new Set(['extension']));
    new ClaudeTranscript(shop.dir).prompt('Go').reply(100_000);
    await statusShows(/25%/);
    let started = 0;
    // Other extensions start their processes from this one too.
    const dist = vscode.Uri.joinPath(
      vscode.extensions.getExtension('baton.baton-handoff')?.extensionUri ?? assert.fail(),
      'dist',
    ).fsPath;
    const count = () => new Error().stack?.includes(dist) && started++;
    subscribe('child_process', count);
    try {
      await api.workspace.reload();
      assert.ok(started > 0, 'processes are not being counted');
      await eventually(async () => {
        started = 0;
        // More polls than Baton lets pass before it looks at changed code.
        for (let count = 0; count < 8; count++) await nextPoll();
        assert.equal(started, 0);
      });
    } finally {
      unsubscribe('child_process', count);
    }
  });

  it('warns at the next poll, which begins within 2 s', async () => {
    const session = new ClaudeTranscript(shop.dir).prompt('Go').reply(236_000);
    await statusShows(/59%/);
    await nextPoll();
    session.reply(244_000);
    // Timers fire in their order, however busy the machine is.
    const order: string[] = [];
    const deadline = setTimeout(() => order.push('deadline'), 2000);
    await nextPoll(() => order.push('poll'));
    clearTimeout(deadline);
    assert.equal(order[0], 'poll');
    assert.match(api.statusItem.text, /61%/);
    assert.equal(api.statusItem.backgroundColor?.id, 'statusBarItem.warningBackground');
  });

  it('follows the state files and git', async () => {
    shop.ok('note', '--issue', 'Slow search');
    shop.ok('decide', 'Index by customer', '--why', 'Search is slow');
    shop.ok('checkpoint', '-m', 'Note the slow search');
    await Promise.all([
      row('progress', 'Slow search'),
      row('decisions', 'Why: Search is slow'),
      row('checkpoints', 'Note the slow search'),
    ]);
    shop.git('reset', '-q', '--hard', 'HEAD^');
    await eventually(() =>
      assert.deepEqual(
        rows('checkpoints').map(({ label }) => label),
        ['List and filter orders', 'Snapshots', 'Before a check'],
      ),
    );
  });

  it('marks the check as old once the code changes', async () => {
    assert.doesNotMatch((await row('progress', 'Check: 2 of 2')).description ?? '', /older/);
    shop.write({ 'src/orders.js': '// changed' });
    await eventually(async () => assert.equal((await row('progress', 'Check: 2 of 2')).description, 'on older code'));
  });

  it('opens a row at its line, and a checkpoint as its changes', async () => {
    await run('baton.open', await row('progress', 'Start on refunds'));
    await eventually(() =>
      assert.equal(
        vscode.window.activeTextEditor?.document.lineAt(vscode.window.activeTextEditor.selection.start).text,
        '3. Start on refunds',
      ),
    );
    await run('baton.openCheckpoint', await row('checkpoints', 'List and filter'));
    await eventually(() => {
      assert.match(vscode.window.tabGroups.activeTabGroup.activeTab?.label ?? '', /List and filter orders/);
      const stored = vscode.workspace.textDocuments.find(
        ({ uri }) => uri.scheme === 'baton-stored' && uri.path.endsWith('AGENTS.md'),
      );
      assert.equal(stored?.getText(), shop.read('AGENTS.md'));
    });
  });

  it('groups, filters and marks features', async () => {
    assert.deepEqual(
      api.sidebar.trees.features.rows().map(({ label, description }) => [label, description]),
      [
        ['Next: Page through orders', undefined],
        ['orders', '2 of 4'],
        ['refunds', '0 of 2'],
        ['Have the agent propose verify commands', undefined],
      ],
    );
    api.sidebar.setFilter({ text: 'SPREADSHEET' });
    assert.deepEqual(
      rows('features')
        .filter(({ id }) => id)
        .map(({ label }) => label),
      ['Export orders as CSV'],
    );
    await run('baton.clearFilter');
    await run('baton.markPassing', await row('features', 'Page through'));
    await row('features', 'Next: Export orders as CSV');
    assert.equal(shop.git('diff', '--numstat'), '1\t1\tfeature_list.json');
  });

  it('shows the most recent session or the pinned one, coloured by the settings, and features when none is live', async () => {
    const background = () => api.statusItem.backgroundColor?.id;
    await statusShows(/2\/6 features/);
    const claude = new ClaudeTranscript(shop.dir)
      .prompt('[Run](command:baton.check) $(bug)')
      .reply(200_000)
      .reply(220_000)
      .age(1);
    await statusShows(/Claude Code 55%/);
    assert.equal(background(), undefined);
    const codex = new CodexRollout(shop.dir).reply(220_000);
    await statusShows(/Codex 84%/);
    assert.equal(background(), 'statusBarItem.errorBackground');

    await api.meter.pin(claude.id);
    await vscode.workspace.getConfiguration('baton').update('handoffAt', 50, true);
    await eventually(() => assert.equal(background(), 'statusBarItem.warningBackground'));
    const { value, isTrusted } = api.statusItem.tooltip as vscode.MarkdownString;
    assert.ok(!isTrusted && !value.includes('[Run]('));
    assert.match(
      value.replaceAll('\\', ''),
      /220,000[^]*400,000, the model’s auto-compact window[^]*claude-opus-5-6[^]*about 9 until[^]*Also live: Codex .*84%/,
    );

    await vscode.workspace.getConfiguration('baton').update('handoffAt', undefined, true);
    for (const session of [claude, codex]) session.age(31);
    await statusShows(/2\/6 features/);
  });

  it('does not flash an error for a file that is caught in mid-write', async () => {
    const whole = shop.read('feature_list.json');
    const seen: unknown[] = [];
    const watching = api.workspace.onDidChange(() => seen.push(...(api.workspace.folders[0]?.status?.problems ?? [])));
    const folder = api.workspace.folders[0] ?? assert.fail();
    // The write ends just after a reading has found the damage.
    const read = Reflect.get(folder, 'read').bind(folder);
    Reflect.set(folder, 'read', async (...args: unknown[]) => {
      const reading = await read(...args);
      if (reading.status.problems.length > 0) {
        shop.write({ 'feature_list.json': whole.replace('Page through', 'Leaf through') });
      }
      return reading;
    });
    shop.write({ 'feature_list.json': whole.slice(0, 100) });
    await row('features', 'Leaf through');
    watching.dispose();
    assert.deepEqual(seen, []);
  });

  it('underlines a wrong value in a feature list, and none of its valid shapes', async () => {
    const document = await vscode.workspace.openTextDocument(shop.path('feature_list.json'));
    const editor = await vscode.window.showTextDocument(document);
    const underlinedIn = async (text: string, expected: number) => {
      await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, document.lineCount, 0), text));
      await eventually(() => assert.equal(vscode.languages.getDiagnostics(document.uri).length, expected, text));
    };
    for (const { text } of Object.values(FEATURE_SHAPES)) {
      await underlinedIn('[{"passes": []}]', 1);
      await underlinedIn(text, 0);
    }
    await run('workbench.action.files.revert');
  });

  it('follows the local config, and underlines a wrong value in it', async () => {
    shop.write({ '.baton/config.local.json': '{"handoffAt": 42}' });
    await eventually(() => assert.equal(api.workspace.folders[0]?.status?.project.config.handoffAt, 42));
    shop.write({ '.baton/config.local.json': '{"commit": "never"}' });
    const { document } = await vscode.window.showTextDocument(vscode.Uri.file(shop.path('.baton/config.local.json')));
    await eventually(() =>
      assert.ok(vscode.languages.getDiagnostics(document.uri).some(({ message }) => /Incorrect type/.test(message))),
    );
  });

  it('changes no file when a handoff is cancelled by closing its diff', async () => {
    await run('baton.handoff');
    assert.ok(api.reviews.current);
    await run('workbench.action.closeActiveEditor');
    await eventually(() => assert.ok(!api.reviews.current, 'the review is still open'));
    assert.equal(shop.git('status', '--porcelain'), '');
  });

  it("keeps the user's typing when a step's fate changes, and the line ends of a mixed file", async () => {
    const mixed = shop.read('PROGRESS.md').replace('## Goal\n', '## Goal\r\n');
    shop.write({ 'PROGRESS.md': mixed });
    await run('baton.handoff');
    const { document } = api.reviews.current ?? assert.fail();
    const edit = new vscode.WorkspaceEdit();
    edit.insert(document.uri, new vscode.Position(4, 0), '手写 ');
    await vscode.workspace.applyEdit(edit);
    await run('baton.review.drop', { text: 'Start on refunds' });
    await run('baton.review.finish', { text: 'Fix the empty-page 500' });
    await run('baton.review.keep', { text: 'Start on refunds' });
    let isOver = false;
    void run('baton.review.commit').then(() => (isOver = true));
    await eventually(() => assert.match(shop.git('log', '-1', '--format=%s'), /^Hand off/));
    await eventually(() => assert.ok(!api.reviews.current, 'the review is still open'));
    assert.match(
      shop.read('PROGRESS.md'),
      /^# Project Progress\n\n## Goal\r\n\n手写 An orders[^]*\[x\] Fix the empty-page 500[^]*1\. Document the query parameters\n2\. Start on refunds\n/,
    );
    await eventually(async () => {
      await run('workbench.action.closeQuickOpen');
      assert.ok(isOver);
    });
  });
});

describe('a generated document', () => {
  it('is generated again only while it is visible', async () => {
    const documents = new Documents();
    const refreshed: string[] = [];
    try {
      await documents.show('Hidden.md', () => Promise.resolve('hidden'));
      await documents.show('Shown.md', () => Promise.resolve('shown'));
      documents.onDidChange(({ path }) => refreshed.push(path));
      documents.refresh();
      assert.deepEqual(refreshed, ['/Shown.md']);
    } finally {
      await run('workbench.action.closeAllEditors');
      documents.dispose();
    }
  });
});
