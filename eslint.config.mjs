import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

const base = ['i18n', 'model', 'platform'];

/** Which other folders of `src` each folder may import. docs/architecture.md explains why. */
const layers = {
  i18n: [],
  model: ['i18n'],
  platform: ['i18n', 'model'],
  contract: base,
  routing: ['i18n', 'model'],
  memory: ['i18n', 'model', 'routing'],
  store: base,
  changes: base,
  agents: base,
  keeper: [...base, 'agents', 'changes', 'contract'],
  work: [...base, 'agents', 'changes', 'contract', 'keeper', 'memory', 'routing', 'store'],
  channels: [...base, 'contract'],
  editor: [...base, 'contract'],
};
const pure = ['i18n', 'model', 'routing', 'memory'];

function importRules(folder) {
  const barred = [...Object.keys(layers), 'main'].filter(
    (other) => other !== folder && !layers[folder].includes(other),
  );
  const patterns = [
    { regex: `^(\\.\\./)+(${barred.join('|')})/`, message: `src/${folder} may not import that folder.` },
    folder !== 'editor' && { regex: '^vscode$', message: 'Only src/editor imports vscode.' },
    pure.includes(folder) && { regex: '^node:', message: `src/${folder} is pure.` },
  ].filter(Boolean);
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  globalIgnores(['dist', '.cache', 'test-results', 'test/fixtures']),
  js.configs.recommended,
  { files: ['test/**', '*.mts', '*.mjs'], extends: [ts.configs.recommended] },
  { files: ['**/*.mjs'], rules: { 'no-undef': 'off' } },
  {
    files: ['src/**', 'scripts/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  // Terminals and their tests deal in control characters.
  { rules: { 'no-control-regex': 'off' } },
  Object.keys(layers).map(importRules),
  {
    files: ['webview/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex:
                '^(\\.\\./)+src/(?!contract/|i18n/|model/|editor/task-page/(messages|page-action)$)|^node:',
              message: 'Pages know only the contract.',
            },
          ],
        },
      ],
    },
  },
);
