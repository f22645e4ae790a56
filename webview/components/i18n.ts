import { languageOf } from '../../src/i18n/languages';
import { translator } from '../../src/i18n/phrase';

/** The editor writes its language into the task page. The web page takes the browser's first. */
export const language = languageOf(document.documentElement.lang || navigator.language);

export const t = translator(language);
