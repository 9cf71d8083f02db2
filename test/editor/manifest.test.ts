import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import manifest from '../../package.json';
import { CHECKOUT } from '../support/project';

const { commands, keybindings, menus, walkthroughs } = manifest.contributes;

describe('the manifest', () => {
  it('has every button of a row in that row’s menu too, where the keyboard reaches it', () => {
    const items = menus['view/item/context'];
    const isInMenu = ({ command, when }) =>
      items.some((item) => item.command === command && item.when === when && !item.group.startsWith('inline'));
    assert.deepEqual(
      items.filter((item) => !isInMenu(item)),
      [],
    );
  });

  // The editor prints a command's shortcut into its text button, which then overflows the title bar.
  it('binds keys through `runCommands`', () =>
    assert.ok(keybindings.every(({ command }) => command === 'runCommands')));

  it('names only files and commands that exist', () => {
    const steps = walkthroughs.flatMap((walkthrough) => walkthrough.steps);
    const files = [manifest.icon, ...steps.map(({ media }) => media.svg)];
    const named = [
      ...Object.values(menus)
        .flat()
        .map(({ command }) => command),
      ...keybindings.flatMap(({ args }) => args.commands),
    ];
    assert.deepEqual(
      [
        ...files.filter((file) => !existsSync(path.join(CHECKOUT, file))),
        ...named.filter((id) => !commands.some(({ command }) => command === id)),
      ],
      [],
    );
  });
});
