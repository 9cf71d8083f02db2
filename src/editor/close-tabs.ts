import * as vscode from 'vscode';

/** By the start of their label, since the API gives a multi-file diff no input to know it by. */
export async function closeTabs(title: string): Promise<void> {
  const { tabGroups } = vscode.window;
  await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs.filter(({ label }) => label.startsWith(title))));
}
