// HTML templates that escape every value that is not already `Html`.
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

/** The first cell of each row is its heading. */
export function table(caption: string, headings: readonly string[], rows: readonly (Html | string)[][]): Html {
  const body = rows.map(
    ([first, ...rest]) =>
      html`<tr>
        <th scope="row">${first}</th>
        ${rest.map((cell) => html`<td>${cell}</td>`)}
      </tr>`,
  );
  return html`<table aria-label="${caption}">
    <thead>
      <tr>
        ${headings.map((heading) => html`<th scope="col">${heading}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${body}
    </tbody>
  </table>`;
}
