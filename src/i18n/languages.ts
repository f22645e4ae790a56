import * as z from 'zod';

/** The languages that Devam speaks. */
export const Language = z.enum(['en', 'tr']);
export type Language = z.infer<typeof Language>;

/** Each language's sentences, by the English ones that the source holds. `{0}` stands for the first value. */
export const catalogs: Record<Language, Record<string, string>> = {
  en: {},
  get tr() {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- read only by those who speak it
    return require('./tr.json') as Record<string, string>;
  },
};

/** What to speak to someone whose editor, browser, chat app or `LANG` gives this tag, such as `tr-TR`. */
export function languageOf(tag: string | undefined): Language {
  return Language.safeParse(tag?.toLowerCase().split(/[-_.]/)[0]).data ?? 'en';
}
