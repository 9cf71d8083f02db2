// Many small texts in one file that can be read and diffed. Each starts at a line `==> NAME <==`.
export function packTexts(texts: Record<string, string>) {
  return Object.entries(texts)
    .map(([name, text]) => `==> ${name} <==\n${text}\n`)
    .join('');
}

export function unpackTexts(archive: string): Record<string, string> {
  const parts = archive.split(/^==> (.+) <==\n/m).slice(1);
  return Object.fromEntries(
    parts.flatMap((name, at) => (at % 2 === 0 ? [[name, parts[at + 1]?.slice(0, -1) ?? '']] : [])),
  );
}
