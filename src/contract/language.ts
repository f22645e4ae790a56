export { Language, languageOf } from '../i18n/languages';
