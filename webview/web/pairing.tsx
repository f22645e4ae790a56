import { useState } from 'preact/hooks';
import { deviceIdleDays } from '../../src/contract/web-protocol';
import { t } from '../components/i18n';
import { useSurface } from '../components/surface';
import { useRequest } from '../components/use-request';
import type { Connection } from './connection';

interface Props {
  connection: Connection;
  code: string | undefined;
  /** Why the device is no longer paired, if it was. */
  lost: 'revoked' | 'expired' | undefined;
}

/** Pairing waits for a tap, so that a link preview or a scanner's own browser does not use the code up. */
export function Pairing({ connection, code: given, lost }: Props) {
  const { go } = useSurface();
  const [code, setCode] = useState(given ?? '');
  const [name, setName] = useState(guessName);
  const { request, busy, problem } = useRequest();
  const pair = (event: Event) => {
    event.preventDefault();
    if (!busy)
      request(() => connection.pair(code.replace(/^.*#pair=/, ''), name).then(() => go({ view: 'home' })));
  };

  return (
    <main class="pairing">
      <form class="stack" onSubmit={pair}>
        <h1>{t`Pair this device`}</h1>
        {lost && given === undefined && (
          <p class="card warning">
            {lost === 'revoked'
              ? t`This device is no longer paired.`
              : t`This device was not used for ${deviceIdleDays} days, so its pairing has expired. Pair it again.`}
          </p>
        )}
        <p>
          {given === undefined
            ? t`On your computer, run “Devam: Pair a Device” or “devam pair”. Then scan the QR code, or type the code here.`
            : t`It will see your tasks, send messages to your agents and approve their commands.`}
        </p>
        <label>
          {t`Pairing code`}
          <input
            class="field code"
            required
            autocomplete="off"
            autocapitalize="characters"
            spellcheck={false}
            value={code}
            onInput={({ currentTarget }) => setCode(currentTarget.value)}
          />
        </label>
        <label>
          {t`Name of this device`}
          <input
            class="field"
            required
            maxLength={60}
            value={name}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
        </label>
        {problem}
        <button class="button primary" aria-disabled={busy}>
          {t`Pair`}
        </button>
      </form>
    </main>
  );
}

function guessName(): string {
  const names = ['iPhone', 'iPad', 'Android', 'Mac', 'Windows', 'Linux'];
  return names.find((name) => navigator.userAgent.includes(name)) ?? '';
}
