// Translates finished English text by recognising the templates that it was made from.
import { countMatches } from '../../base/text';

/** From a template, such as `Action {0} is running.`, to its translation. */
export type Catalog = Readonly<Record<string, string>>;

interface Template {
  /** What stands around and between its placeholders. */
  literals: string[];
  translation: string;
}

/** `score` counts the letters that were recognised. */
interface Reading {
  text: string;
  score: number;
}

/** Sentences and clauses are put together with these. */
const JOINT = /(?<=[.?]) |[,;:] /g;
const JOINTS: Catalog = { ' ': '', ', ': '，', '; ': '；', ': ': '：' };
const WRAPPERS: Catalog = { '{0}.': '{0}。', '{0} ({1})': '{0}（{1}）', ', {0}': '，{0}' };
const QUOTED = /“[^”]*”|"[^"]*"|`[^`]*`/g;
/** The work grows with their cube, and a line with more is a list of names. */
const MOST_JOINTS = 20;

/** What it does not recognise stays as it is. */
export function recogniser(catalog: Catalog): (english: string) => string {
  const templates = Object.entries({ ...WRAPPERS, ...catalog }).map(([english, translation]) => ({
    literals: english.split(/\{\d+\}/),
    translation,
  }));
  return (english) => {
    const known = new Map<string, Reading>();
    const read = (text: string): Reading => {
      const best =
        known.get(text) ??
        [...templates.flatMap((template) => filled(template, text, read) ?? []), ...joined(text, read)].reduce(
          (a, b) => (b.score > a.score ? b : a),
          { text, score: 0 },
        );
      known.set(text, best);
      return best;
    };
    return english.replace(/(?<=^[^\p{L}\d`“"./~$]*)[\p{L}\d`“"./~$].*/gmu, (line) => read(line).text);
  };
}

function filled(
  { literals, translation }: Template,
  text: string,
  read: (text: string) => Reading,
): Reading | undefined {
  const values = valuesIn(text, literals);
  // A template that begins with a placeholder does not begin in an earlier sentence.
  if (!values || (literals[0] === '' && /[.?] /.test(values[0]?.replace(QUOTED, '') ?? ''))) return undefined;
  // What stands in quotes is somebody's own words.
  const parts = values.map((value, index) =>
    /[“"`]$/.test(literals[index] ?? '') ? { text: value, score: 0 } : read(value),
  );
  return {
    text: translation.replace(/\{(\d+)\}/g, (_, index: string) => parts[Number(index)]?.text ?? ''),
    score: parts.reduce((sum, { score }) => sum + score, countMatches(literals.join(''), /\p{L}/gu)),
  };
}

function valuesIn(text: string, literals: readonly string[]): string[] | undefined {
  const [first = '', last = ''] = [literals[0], literals.at(-1)];
  if (literals.length === 1) return text === first ? [] : undefined;
  if (!text.startsWith(first) || !text.endsWith(last) || text.length < first.length + last.length) return undefined;
  let rest = text.slice(first.length, text.length - last.length);
  const values: string[] = [];
  for (const literal of literals.slice(1, -1)) {
    const end = rest.indexOf(literal);
    if (end < 0) return undefined;
    values.push(rest.slice(0, end));
    rest = rest.slice(end + literal.length);
  }
  return [...values, rest];
}

function joined(text: string, read: (text: string) => Reading): Reading[] {
  const joints = [...text.matchAll(JOINT)];
  return (joints.length > MOST_JOINTS ? [] : joints).map(({ 0: joint, index }) => {
    const [left, right] = [read(text.slice(0, index)), read(text.slice(index + joint.length))];
    const isKept = joint === ' ' && left.score === 0;
    return {
      text: left.text + (isKept ? joint : (JOINTS[joint] ?? joint)) + right.text,
      score: left.score + right.score,
    };
  });
}
