// The only module that imports markdown-it. It is a separate bundle, loaded when markup is first found.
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
