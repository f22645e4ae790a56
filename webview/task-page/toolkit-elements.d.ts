import type { HTMLAttributes } from 'preact';

declare module 'preact/jsx-runtime' {
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': HTMLAttributes & { appearance: string; disabled?: boolean };
      'vscode-progress-ring': HTMLAttributes;
    }
  }
}
