// Tells a manual or a program's data from notes, for files that merely share a state file's name.
import { descendants, isProperHeading, type Outline } from './outline/node';

const MANUAL_HEADING =
  /^\W*(?:\d+\. )?(?:install(?:ation|ing)?|import|(?:basic )?usage|examples?|api(?: reference)?|props|properties|attributes|parameters|arguments|options|methods|events|slots|(?:cli )?commands|getting started|quick ?start|how it works|troubleshooting|faq|accessibility|see also|安[装裝]|(?:基[础礎本])?用法|使用(?:方法|[说說]明)|示例|[范範]例|代[码碼]演示|[参參][数數]|[属屬]性)\W*$/i;

export function isManual({ root }: Outline): boolean {
  const headings = descendants(root).filter(isProperHeading);
  const typical = headings.filter(({ raw }) => MANUAL_HEADING.test(raw)).length;
  return typical >= 2 && typical * 8 >= headings.length;
}

/** A counter, a table of numbers or JSON. */
export function isData(text: string): boolean {
  const head = text.slice(0, 4000).replace(/\s/g, '');
  return (
    head !== '' &&
    (/^(?:\{"|\[[{"])/.test(head) || (head.match(/\d/g)?.length ?? 0) > (head.match(/\p{L}/gu)?.length ?? 0) * 2)
  );
}

/** Whether JSON, which may be broken, has a pass field or is an empty list. */
export function mentionsFeatures(text: string): boolean {
  return /"(?:passes|passing|status|state|completed?|done|userStories|stories)"|^\s*(?:\{\s*"features"\s*:\s*)?\[\s*\]/.test(
    text,
  );
}

/** Its front matter has a key that a generator of sites reads. */
export function isSitePage({ lines }: Outline): boolean {
  const frontMatter = lines[0]?.trim() === '---' ? lines.slice(1, Math.max(1, lines.indexOf('---', 1))) : [];
  return frontMatter.some((line) => /^(?:layout|slug|permalink|sidebar\w*|nav_\w+|weight|hide\w*|menu):/.test(line));
}
