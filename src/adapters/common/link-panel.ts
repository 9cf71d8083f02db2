// The panel of an agent's editor extension, which takes a prompt through its URI handler.
import type { Text } from '../../base/message';
import type { Panel } from '../agent';

export function linkPanel(label: Text, extension: string, path: string): Panel {
  return {
    label,
    icon: 'comment-discussion',
    availability: (editor) => Promise.resolve(editor.hasExtension(extension) ? 'installed' : 'absent'),
    open: (editor, prompt) => editor.openLink(extension, path, `prompt=${encodeURIComponent(prompt)}`),
  };
}
