// The one module that knows markdown-it. It is a bundle of its own, which loads when markup is first met.
import MarkdownIt from 'markdown-it';

const parser = new MarkdownIt('zero').enable([
  'emphasis',
  'strikethrough',
  'backticks',
  'link',
  'image',
  'escape',
  'entity',
  'autolink',
]);

export function inlineTokens(text: string): { markup: string; content: string; nesting: number }[] {
  return parser.parseInline(text, {})[0]?.children ?? [];
}
