import lead from './lead.json';
import claude from './claude.json';
import codex from './codex.json';
import evidence from './evidence.json';
import changes from './changes.json';
import words from './words.json';
import findings from './findings.json';
import editor from './editor.json';
import pages from './pages.json';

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
