import type { Language } from '../../i18n/languages';
import { newToken } from '../../platform/ids';

interface Sources {
  script: string;
  style: string;
  /** Where style sheets may come from. */
  origin: string;
}

/** The page's shell. It holds nothing of the task, and may load its own script and styles and nothing else. */
export function pageHtml({ script, style, origin }: Sources, language: Language = 'en'): string {
  const nonce = newToken();
  // The toolkit finds this one in `csp-nonce`, for the style element with which it tests the browser.
  const styleNonce = newToken();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; img-src data:; style-src ${origin} 'nonce-${styleNonce}'; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="${language}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${styleNonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Devam</title>
    <link rel="stylesheet" href="${style}">
  </head>
  <body>
    <script nonce="${nonce}" src="${script}"></script>
  </body>
</html>`;
}
