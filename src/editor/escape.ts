// Keeps text from files and agents from becoming a link or an icon.
import { oneLine } from '../base/text';

/** Notifications and progress messages turn `[text](command:…)` into a link. */
export function withoutLinks(text: string): string {
  return oneLine(text).replaceAll('](', ']\u200b(');
}

/** Pickers and the status bar turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}
