// Markup in which whatever is put in stays text, unless it is markup itself.
import { entityOf } from '../../base/text';

export interface Html {
  readonly markup: string;
}

type Content = Html | string | number | false | null | undefined | readonly Content[];

export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  return { markup: String.raw({ raw: literals }, ...values.map(markupOf)) };
}

function markupOf(content: Content): string {
  if (content === false || content == null) return '';
  if (typeof content !== 'object') return String(content).replace(/[&<>"']/g, entityOf);
  return 'markup' in content ? content.markup : content.map(markupOf).join('');
}
