import changes from './changes.json';
import claude from './claude.json';
import codex from './codex.json';
import editor from './editor.json';
import evidence from './evidence.json';
import findings from './findings.json';
import lead from './lead.json';
import pages from './pages.json';
import words from './words.json';

export const turkish = {
  ...lead,
  ...claude,
  ...codex,
  ...evidence,
  ...changes,
  ...words,
  ...findings,
  ...editor,
  ...pages,
};
