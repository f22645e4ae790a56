import { catalogs, type Language } from './languages';

/** Something to say to the person, in whichever language they turn out to read. As a string it is English. */
export class Phrase {
  constructor(readonly inLanguage: (language: Language) => string) {}

  toString(): string {
    return this.inLanguage('en');
  }

  toJSON(): string {
    return this.toString();
  }
}

/** A string is never translated: it is the person's text, an agent's, a name or a path. */
export type Text = string | Phrase;

/** Marks a sentence for translation: msg`Task #${number} was deleted.` is looked up as "Task #{0} was deleted." */
export function msg(parts: TemplateStringsArray, ...values: (Text | number)[]): Phrase {
  return new Phrase((language) => {
    const key = parts.reduce((start, part, index) => `${start}{${index - 1}}${part}`);
    return lookUp(key, values, language);
  });
}

/** "1 file", "3 files". Both forms are in the catalog, as "{0} file" and "{0} files". */
export function counted(count: number, one: string, many = `${one}s`): Phrase {
  return new Phrase((language) => lookUp(`{0} ${count === 1 ? one : many}`, [count], language));
}

/** The parts that are there, one after another. */
export function joined(parts: (Text | false | undefined)[], separator = ' '): Phrase {
  return new Phrase((language) =>
    parts.flatMap((part) => (part ? translate(part, language) : [])).join(separator),
  );
}

/** A sentence of Devam's that the record holds in English. It is translated if the catalog has it whole. */
export function recorded(sentence: string): Phrase {
  return new Phrase((language) => lookUp(sentence, [], language));
}

export function translate(text: Text | number, language: Language): string {
  return text instanceof Phrase ? text.inLanguage(language) : String(text);
}

/** For a surface, which knows its language: t`Stop ${name}?` and t(phrase) both give a string. */
export interface Translator {
  (text: Text): string;
  (parts: TemplateStringsArray, ...values: (Text | number)[]): string;
}

export function translator(language: Language): Translator {
  return (first: Text | TemplateStringsArray, ...values: (Text | number)[]) =>
    translate(typeof first === 'string' || first instanceof Phrase ? first : msg(first, ...values), language);
}

/** `T`, with a phrase allowed wherever it has free text. */
export type WithPhrases<T> = T extends string
  ? string extends T
    ? Text
    : T
  : T extends object
    ? { [Key in keyof T]: WithPhrases<T[Key]> }
    : T;

/** A copy of plain data with every phrase in it translated. */
export function translateAll<T>(value: WithPhrases<T>, language: Language): T {
  const copy = (part: unknown): unknown => {
    if (typeof part !== 'object' || part === null) return part;
    if (part instanceof Phrase) return part.inLanguage(language);
    if (Array.isArray(part)) return part.map(copy);
    return Object.fromEntries(Object.entries(part).map(([key, member]) => [key, copy(member)]));
  };
  return copy(value) as T;
}

function lookUp(key: string, values: (Text | number)[], language: Language): string {
  const catalog = catalogs[language];
  const template = (Object.hasOwn(catalog, key) && catalog[key]) || key;
  return template.replace(/\{(\d+)\}/g, (placeholder, index: string) =>
    translate(values[Number(index)] ?? placeholder, language),
  );
}
