import type { HTMLAttributes as Attributes } from 'preact';

declare module 'preact/jsx-runtime' {
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': Attributes & { appearance: string; disabled?: boolean };
      'vscode-progress-ring': Attributes;
    }
  }
}
