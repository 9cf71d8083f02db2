// A model of how cmd.exe and then a program's C runtime read a command line, since neither runs here.

/** One reading by cmd.exe. It throws where cmd.exe would do more than pass the text on. */
export function readByCmd(line: string, expandsVariables = true) {
  if (expandsVariables && /%PATH[%:]/.test(line)) throw new Error(`A variable is expanded in ${line}`);
  return line.replace(/"[^"]*"?|\^(.)|([&|<>])/g, (all, escaped?: string, operator?: string) => {
    if (operator) throw new Error(`${operator} is an operator in ${line}`);
    return escaped ?? all;
  });
}

export function argvOf(line: string) {
  const words: string[] = [];
  let [isInWord, isQuoted] = [false, false];
  const add = (text: string) => {
    words.push((isInWord ? (words.pop() ?? '') : '') + text);
    isInWord = true;
  };
  for (let at = 0; at < line.length;) {
    const [all = '', slashes] = /^(\\*)"|^./.exec(line.slice(at)) ?? [];
    at += all.length;
    if (slashes !== undefined) {
      add('\\'.repeat(slashes.length >> 1));
      if (slashes.length % 2 === 1) add('"');
      else if (isQuoted && line[at] === '"') add(line.charAt(at++));
      else isQuoted = !isQuoted;
    } else if (all === ' ' && !isQuoted) isInWord = false;
    else add(all);
  }
  return words;
}
