// Shows rows in a native tree view.
import * as vscode from 'vscode';
import { clip } from '../../base/text';
import type { Row } from './row';

/** A row with its path in the tree. It inherits its parent's folder. */
export type PlacedRow = Row & { path: string };

export class RowTree implements vscode.TreeDataProvider<PlacedRow>, vscode.Disposable {
  readonly view: vscode.TreeView<PlacedRow>;
  /** The rows that the editor has asked for, by their parent's path. */
  private shown = new Map<string, PlacedRow[]>();
  private readonly changed = new vscode.EventEmitter<PlacedRow | undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(
    id: string,
    readonly rows: () => Row[],
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  /** Redraws only changed rows, because a click is lost if its row is redrawn at that moment. */
  refresh(): void {
    const before = this.shown;
    this.shown = new Map();
    const update = (parent?: PlacedRow): void => {
      const old = before.get(parent?.path ?? '');
      if (!old) return;
      const fresh = this.place(parent);
      if (fresh.map(({ path }) => path).join() !== old.map(({ path }) => path).join()) {
        this.changed.fire(parent);
        return;
      }
      // The editor tracks rows by object identity, so update the old objects in place.
      this.shown.set(parent?.path ?? '', old);
      old.forEach((row, index) => {
        const differs = serialize(row) !== serialize(fresh[index]);
        for (const key of Object.keys(row)) Reflect.deleteProperty(row, key);
        Object.assign(row, fresh[index]);
        if (differs) this.changed.fire(row);
        else update(row);
      });
    };
    update();
  }

  getChildren(parent?: PlacedRow): PlacedRow[] {
    const rows = this.place(parent);
    this.shown.set(parent?.path ?? '', rows);
    return rows;
  }

  private place(parent: PlacedRow | undefined): PlacedRow[] {
    // A stable id keeps a row's expansion and selection across redraws, and must be unique.
    const seen = new Map<string, number>();
    return (parent ? (parent.children?.() ?? []) : this.rows()).map((row) => {
      const key = row.key ?? row.label.slice(0, 100);
      seen.set(key, (seen.get(key) ?? 0) + 1);
      return { folder: parent?.folder, ...row, path: `${parent?.path ?? ''}/${key}#${seen.get(key) ?? 0}` };
    });
  }

  getTreeItem(row: PlacedRow): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(clip(row.label, 400), row.children ? (row.expanded ? Expanded : Collapsed) : None);
    const command = row.command ?? (row.file === undefined ? undefined : 'baton.open');
    const { folder, session, kind, file, line, id, text } = row;
    item.id = row.path;
    item.description = row.description;
    item.tooltip = clip(row.tooltip ?? [row.label, row.description].filter(Boolean).join('\n'), 3000);
    item.iconPath =
      row.icon === undefined
        ? undefined
        : new vscode.ThemeIcon(row.icon, row.color === undefined ? undefined : new vscode.ThemeColor(row.color));
    item.contextValue = row.context;
    item.command =
      command === undefined
        ? undefined
        : { command, title: '', arguments: [{ folder, session, kind, file, line, id, text }] };
    item.accessibilityInformation = {
      label: clip([row.label, row.description, row.state].filter(Boolean).join(', '), 600),
    };
    if (row.checked !== undefined) {
      item.checkboxState = row.checked ? vscode.TreeItemCheckboxState.Checked : vscode.TreeItemCheckboxState.Unchecked;
    }
    return item;
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.changed).dispose();
  }
}

function serialize(row: PlacedRow | undefined): string {
  return JSON.stringify({ ...row, children: row?.children !== undefined });
}
