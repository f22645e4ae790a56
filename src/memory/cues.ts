/**
 * What the grammar of a sentence says about it, for each language. Words are folded: lower case, without accents or
 * apostrophes. No cue is needed for a sentence to be kept. They only tip the order when not everything fits.
 */
interface Cues {
  /** A message made only of these says nothing by itself. */
  acknowledging: string;
  yesOrNo: string;
  /** A reply that has one of these near its start points at one of the agent's options. */
  choosing: string;
  /** An agent's question that has only these beside acknowledging words merely offers to go on. */
  offering: string;
  /** A question with one of these asks for a choice, however little else it says. */
  whichOne: string;
  /** Words before the verb of an order: "now add …". */
  leadIn: string;
  /** Verbs that ask for one piece of work. Once that is done, the files show it. */
  orders: string;
  /** Where the verb of an order stands. */
  verbAt: 'start' | 'end';
  /** Negation, obligation, restriction and permanence: the sentence goes on holding after its turn. */
  binding: RegExp;
}

const english: Cues = {
  acknowledging: `ok okay k kk yes yep yeah yup sure fine good great nice cool perfect right alright thanks thank you
    thx ty please pls go on ahead continue proceed carry keep going next do it that this sounds looks lgtm now and
    then lets got done so for me with work all`,
  yesOrNo: 'yes yep yeah yup sure no nope nah',
  choosing:
    'first second third fourth fifth former latter 1st 2nd 3rd 4th option options both neither either last',
  offering: 'shall want like anything else ready help need more further',
  whichOne: 'which',
  leadIn: 'ok okay now then next also and please pls just so first can could would you lets go ahead',
  orders: `add adjust apply bump change check clean commit convert create delete document drop explain extract finish
    fix format handle implement improve inline look make merge move open polish print read refactor remove rename
    reorder replace rerun revert rewrite run show simplify sort split summarise summarize test tidy try tweak update
    wire write`,
  verbAt: 'start',
  binding:
    /\b(?:no|not|never|nothing|nobody|none|without|(?:do|does|ca|wo|is|are|must|should)nt|cannot|must|should|(?:has|have|needs?) to|only|always|still|stays?|every|avoid|prefer|instead|rather|unless|until|because|since|from now|at (?:most|least))\b/g,
};

const turkish: Cues = {
  acknowledging: `tamam tamamdir tmm peki olur evet aynen guzel harika super iyi sagol saol tesekkurler tesekkur ederim
    eyvallah lutfen devam et edelim edebilirsin hadi haydi yap yapalim oyle boyle simdi sonraki oldu eline saglik`,
  yesOrNo: 'evet hayir yok olur olmaz aynen',
  choosing: `ilk ilki ilkini birinci birincisi birinciyi ikinci ikincisi ikinciyi ikincisini ucuncu ucuncusu ucuncuyu
    sonuncu sonuncusu sonuncuyu secenek secenegi secenekle ikisi ikisini hicbiri`,
  offering: 'edeyim etmemi ister istersen isterseniz misin misiniz baska sey var',
  whichOne: 'hangi hangisi hangisini',
  leadIn: 'lutfen misin misiniz musun bakalim artik simdi',
  orders: `ac acikla adlandir al at ayir bak bitir bol calistir cevir cikar degistir dene duzelt duzenle ekle et goster
    guncelle incele kaldir kontrol olustur ozetle sadelestir sil sirala tasi temizle toparla uygula yap yaz`,
  verbAt: 'end',
  binding:
    /\b(?:degil\w*|yok|asla|hic\w*|sakin|sadece|yalniz\w*|hep|her|daima|hala|mutlaka|lazim|gerek\w*|zorunda\w*|yasak|yerine|cunku|bundan sonra|en (?:az|fazla|cok)|\w{2,}(?:m[ae]l[iu](?:y[iu]z|s[iu]n)?|m[iu]yor\w*|m[ae]y[ae]c[ae]\w+|m[ae](?:z|s[iu]n|y[iu]n|y[ae]l[iu]m)?|s[iu]n|[ae]c[ae]k))\b/g,
};

const languages = [english, turkish];

const wordSet = (list: string) => new Set(list.split(/\s+/));
const inAnyLanguage = (key: keyof Omit<Cues, 'binding'>) =>
  wordSet(languages.map((cues) => cues[key]).join(' '));

export const cueWords = {
  acknowledging: inAnyLanguage('acknowledging'),
  yesOrNo: inAnyLanguage('yesOrNo'),
  choosing: inAnyLanguage('choosing'),
  offering: inAnyLanguage('offering'),
  whichOne: inAnyLanguage('whichOne'),
};

const grammars = languages.map(({ leadIn, orders, verbAt }) => ({
  leadIn: wordSet(leadIn),
  orders: wordSet(orders),
  verbAt,
}));

/** Whether a clause asks for a piece of work, as against saying how things are or must be. */
export function isOrder(words: string[]): boolean {
  return grammars.some(({ leadIn, orders, verbAt }) => {
    const isVerb = (word: string) => !leadIn.has(word);
    return orders.has((verbAt === 'start' ? words.find(isVerb) : words.findLast(isVerb)) ?? '');
  });
}

export function countBindingWords(words: string[]): number {
  const text = words.join(' ');
  return languages.reduce((count, { binding }) => count + (text.match(binding)?.length ?? 0), 0);
}
