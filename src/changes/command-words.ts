import path from 'node:path';

/** A variable, a substitution, a brace list or a glob: text that is not known until the command runs. */
const unknown = /(?:\$\w+|\$?\{[^{}\s]*\}|[*?])+/g;

/** These keep a pasted script from making the log large or the matching slow. */
const [mostWords, longestWord, mostUnknowns] = [300, 300, 3];

/** The words of a command line that may name files, with `*` for each part that is not known. */
export function wordsOf(line: string): string[] {
  const words = line
    .replace(/["'](?=\$)|(?<=\$\w+|\})["']/g, '')
    .split(/[\s"'`;|&<>()=]+/)
    .filter((word) => word.length <= longestWord && !word.startsWith('-'))
    .map((word) => word.replace(unknown, '*').replace(/^\.\//, ''))
    // `*.ts` says nothing about whose a file is.
    .filter((word) => /[^*/.]/.test(word.replace(/\*\.\w+$/, '')))
    .filter((word) => word.split('*').length <= mostUnknowns + 1);
  return [...new Set(words)].slice(0, mostWords);
}

/** Whether one of `words` is the end of a file's path. The command may have changed its directory, so no more is asked. */
export function namer(words: string[]): (file: string) => boolean {
  const patterns = words.map((word) => word.replace(/[^\w*]/g, '\\$&').replaceAll('*', '[^/]*'));
  const pattern = new RegExp(`(?:^|/)(?:${patterns.join('|')})$`);
  return (file) => pattern.test(file.replaceAll(path.sep, '/'));
}
