/** Lower case without accents, so that "İŞİ", "işi" and "isi" are one word. The length may change. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (!/[^\0-\x7f]/.test(lower)) return lower;
  return lower
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ı', 'i')
    .replace(/[‘’]/g, "'");
}

/**
 * Whether `typed` is `word` with one slip of the fingers. Short words allow only the slips that seldom make another
 * word, and the first letter must stand: "preview" is not "review", nor "clause" "claude".
 */
export function isTypoOf(typed: string, word: string): boolean {
  if (word.length < 4 || Math.abs(typed.length - word.length) > 2 || typed[0] !== word[0]) return false;
  if (typed.length > word.length && squeeze(typed) === squeeze(word)) return true;
  let at = 0;
  while (at < word.length && typed[at] === word[at]) at++;
  const restIs = (inTyped: number, inWord: number) => typed.slice(at + inTyped) === word.slice(at + inWord);
  if (typed[at] === word[at + 1] && typed[at + 1] === word[at] && restIs(2, 2)) return true;
  if (at >= word.length - 1) return word.length >= 8 && restIs(0, 1);
  if (word.length >= 6 && at >= 2 && areTwoSwapped(typed, word, at)) return true;
  if (word.length >= 6 && restIs(1, 1)) return areConfused(typed.charAt(at), word.charAt(at), word.length);
  return (word.length >= 5 && restIs(0, 1)) || (word.length >= 7 && restIs(1, 0));
}

/** Whether adding, dropping or changing at most so many letters makes one word of the other. */
export function isWithin(edits: number, a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > edits) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const skipping = (inA: number, inB: number) => isWithin(edits - 1, a.slice(at + inA), b.slice(at + inB));
  return at === a.length || (edits > 0 && (skipping(1, 1) || skipping(1, 0) || skipping(0, 1)));
}

/** "Gemeni" and, in a longer word, the next key: "contimue". "Charges" is not "changes". */
function areConfused(typed: string, meant: string, length: number): boolean {
  const pairs = length >= 7 ? 'aeiaoeua qwertyuiop asdfghjkl zxcvbnm' : 'aei';
  return pairs.includes(typed + meant) || pairs.includes(meant + typed);
}

/** "Rewiev". */
function areTwoSwapped(typed: string, word: string, at: number): boolean {
  const other = word.lastIndexOf(typed.charAt(at));
  return (
    other > at && typed.slice(at + 1) === word.slice(at + 1, other) + word.charAt(at) + word.slice(other + 1)
  );
}

const squeeze = (word: string) => word.replace(/(.)\1+/g, '$1');
