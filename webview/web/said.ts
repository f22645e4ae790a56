import { wordsIn } from '../components/words-in';
import { saidInEnglish } from './said-in-english';
import { saidInTurkish } from './said-in-turkish';

/** The page speaks the browser's first language, until it is loaded again. */
export const words = wordsIn(navigator.language);

/** Every string that the web page adds to the components' own. */
export const said = words.locale === 'tr' ? saidInTurkish : saidInEnglish;
