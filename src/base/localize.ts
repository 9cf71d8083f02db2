// Renders the core's messages in the language that a front end has given to `@vscode/l10n`.
import { t } from '@vscode/l10n';
import type { Text } from './message';

export function localize(text: Text): string {
  if (typeof text === 'string') return text;
  return t(text.template, ...text.args.map((arg) => (typeof arg === 'number' ? arg : localize(arg))));
}
