/**
 * Whether `typed` is `word` with one slip of the fingers. Short words allow only the slips that seldom make another
 * word, and the first letter must stand: "preview" is not "review", nor "clause" "claude".
 */
export function isSlipOf(typed: string, word: string): boolean {
  if (word.length < 4 || Math.abs(typed.length - word.length) > 2 || typed[0] !== word[0]) return false;
  if (typed.length > word.length && squeeze(typed) === squeeze(word)) return true;
  let at = 0;
  while (at < word.length && typed[at] === word[at]) at++;
  const restIs = (inTyped: number, inWord: number) => typed.slice(at + inTyped) === word.slice(at + inWord);
  if (typed[at] === word[at + 1] && typed[at + 1] === word[at] && restIs(2, 2)) return true;
  if (at >= word.length - 1) return word.length >= 8 && restIs(0, 1);
  return (word.length >= 5 && restIs(0, 1)) || (word.length >= 7 && (restIs(1, 1) || restIs(1, 0)));
}

const squeeze = (word: string) => word.replace(/(.)\1+/g, '$1');
