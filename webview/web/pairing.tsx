import { useState } from 'preact/hooks';
import { useRequest } from '../components/use-request';
import type { Connection } from './connection';
import { navigate } from './route';
import { said } from './said';

interface Props {
  connection: Connection;
  code: string | undefined;
  /** Why the device is no longer paired, if it was. */
  lost: 'revoked' | 'expired' | undefined;
}

/** Pairing waits for a tap, so that a link preview or a scanner's own browser does not use the code up. */
export function Pairing({ connection, code: given, lost }: Props) {
  const [code, setCode] = useState(given ?? '');
  const [name, setName] = useState(guessName);
  const { request, busy, problem } = useRequest();
  const pair = (event: Event) => {
    event.preventDefault();
    if (!busy)
      request(() =>
        connection.pair(code.replace(/^.*#pair=/, ''), name).then(() => navigate({ view: 'home' })),
      );
  };

  return (
    <main class="pairing">
      <form class="stack" onSubmit={pair}>
        <h1>{said.pairing.heading}</h1>
        {lost && given === undefined && <p class="card warning">{said.pairing.lost[lost]}</p>}
        <p>{given === undefined ? said.pairing.how : said.pairing.power}</p>
        <label>
          {said.pairing.code}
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
          {said.pairing.name}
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
          {said.pairing.pair}
        </button>
      </form>
    </main>
  );
}

function guessName(): string {
  const names = ['iPhone', 'iPad', 'Android', 'Mac', 'Windows', 'Linux'];
  return names.find((name) => navigator.userAgent.includes(name)) ?? '';
}
