import * as z from 'zod';

/** The languages that Devam speaks. */
export const Language = z.enum(['en', 'tr']);
export type Language = z.infer<typeof Language>;

/** What to speak to someone whose editor, browser or chat app gives this tag, such as `tr-TR`. */
export function languageOf(tag: string | undefined): Language {
  return Language.safeParse(tag?.toLowerCase().split(/[-_]/)[0]).data ?? 'en';
}
