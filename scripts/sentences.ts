import fs from 'node:fs';
import path from 'node:path';
import { parseSync, Visitor, type Expression } from 'oxc-parser';

/** The key of every sentence that the source marks for translation. */
export function sentencesInSource(root: string): string[] {
  const keys: string[] = [];
  const visitor = new Visitor({
    TaggedTemplateExpression({ tag, quasi }) {
      if (!['msg', 't'].includes(nameOf(tag))) return;
      keys.push(
        quasi.quasis
          .map(({ value, tail }, at) => `${value.cooked ?? value.raw}${tail ? '' : `{${at}}`}`)
          .join(''),
      );
    },
    CallExpression({ callee, arguments: [, ...nouns] }) {
      if (nameOf(callee) !== 'counted') return;
      const [one, many] = nouns.flatMap((noun) => (noun.type === 'Literal' ? String(noun.value) : []));
      if (one) keys.push(`{0} ${one}`, `{0} ${many ?? `${one}s`}`);
    },
  });
  for (const folder of ['src', 'webview']) {
    for (const name of fs.readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' })) {
      const file = path.join(root, folder, name);
      if (/\.tsx?$/.test(name)) visitor.visit(parseSync(file, fs.readFileSync(file, 'utf8')).program);
    }
  }
  return keys.filter((key) => /\p{L}/u.test(key));
}

function nameOf(node: Expression): string {
  const named = node.type === 'MemberExpression' ? node.property : node;
  return named.type === 'Identifier' ? named.name : '';
}
