import { describe, expect, test } from 'vitest';
import manifestTexts from '../../../package.nls.json';
import { sentencesInSource } from '../../../scripts/sentences';
import { catalogs, Language } from '../../../src/i18n/languages';
import { root } from '../../support/scratch';

const sentences = new Set([...sentencesInSource(root), ...Object.values(manifestTexts)]);

/** What a translation must carry over: placeholders, icons and commands. */
const fixedParts = (text) => [...new Set(text.match(/\{\d+\}|\$\([\w~-]+\)|command:[\w.]+/g))].sort().join();

describe.each(Language.exclude(['en']).options)('the catalog for %s', (language) => {
  const catalog = catalogs[language];

  test('has every sentence of the source and the manifest', () => {
    expect([...sentences].filter((sentence) => !catalog[sentence])).toEqual([]);
  });

  test('has no sentence that nothing says', () => {
    expect(Object.keys(catalog).filter((sentence) => !sentences.has(sentence))).toEqual([]);
  });

  test('keeps each sentence’s placeholders, icons and commands', () => {
    expect(Object.entries(catalog).filter(([from, to]) => fixedParts(from) !== fixedParts(to))).toEqual([]);
  });
});
