// Escapes text from files and agents, so that the editor does not render it as a link or an icon.
import { oneLine } from '../base/text';

/** Notifications and progress messages turn `[text](command:…)` into a link. */
export function withoutLinks(text: string): string {
  return oneLine(text).replaceAll('](', ']\u200b(');
}

/** Pickers and the status bar turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}
