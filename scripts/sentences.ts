import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

/** The key of every sentence that the source marks for translation, with a file that has it. */
export function sentencesInSource(root: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const folder of ['src', 'webview']) {
    for (const name of fs.readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' })) {
      if (!/\.tsx?$/.test(name)) continue;
      const file = path.join(folder, name);
      const visit = (node: ts.Node): void => {
        for (const key of keysOf(node)) if (/\p{L}/u.test(key)) found.set(key, file);
        ts.forEachChild(node, visit);
      };
      visit(
        ts.createSourceFile(file, fs.readFileSync(path.join(root, file), 'utf8'), ts.ScriptTarget.Latest),
      );
    }
  }
  return found;
}

function keysOf(node: ts.Node): string[] {
  if (ts.isTaggedTemplateExpression(node) && ['msg', 't'].includes(nameOf(node.tag))) {
    const { template } = node;
    if (!ts.isTemplateExpression(template)) return [template.text];
    const rest = template.templateSpans.map(({ literal }, index) => `{${index}}${literal.text}`);
    return [template.head.text + rest.join('')];
  }
  if (ts.isCallExpression(node) && nameOf(node.expression) === 'counted') {
    const [one, many] = node.arguments.slice(1).filter(ts.isStringLiteralLike);
    return one ? [`{0} ${one.text}`, `{0} ${many?.text ?? `${one.text}s`}`] : [];
  }
  return [];
}

function nameOf(node: ts.Node): string {
  if (ts.isPropertyAccessExpression(node)) return node.name.text;
  return ts.isIdentifier(node) ? node.text : '';
}
