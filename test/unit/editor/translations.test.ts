import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import bundle from '../../../l10n/bundle.l10n.tr.json';
import english from '../../../package.nls.json';
import turkish from '../../../package.nls.tr.json';
import { root } from '../../support/scratch';

/** The first argument of each `l10n.t` in the source, or its code where it is not a plain string. */
function messages() {
  const found = new Set();
  const visit = (node) => {
    if (ts.isCallExpression(node) && node.expression.getText() === 'l10n.t') {
      const [first] = node.arguments;
      found.add(ts.isStringLiteralLike(first) ? first.text : first.getText());
    }
    ts.forEachChild(node, visit);
  };
  const folder = path.join(root, 'src/editor');
  for (const file of fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.ts'))) {
    const text = fs.readFileSync(path.join(folder, file), 'utf8');
    visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
  }
  return [...found];
}

/** What a translation must carry over: placeholders, icons and commands. */
const fixedParts = (text) => [...new Set(text.match(/\{\w+\}|\$\([\w~-]+\)|command:[\w.]+/g))].sort();

test('every message of the editor is translated, and no translation is left over', () => {
  expect(Object.keys(bundle).sort()).toEqual(messages().sort());
});

test('every string of package.json is translated', () => {
  expect(Object.keys(turkish).sort()).toEqual(Object.keys(english).sort());
});

test('a translation keeps its placeholders, icons and commands', () => {
  const pairs = [
    ...Object.entries(bundle),
    ...Object.keys(english).map((key) => [english[key], turkish[key]]),
  ];
  expect(pairs.filter(([from, to]) => fixedParts(from).join() !== fixedParts(to).join())).toEqual([]);
});
