import type { FitAddon } from '@xterm/addon-fit';
import type { Terminal } from '@xterm/xterm';
import { useEffect, useRef, useState } from 'preact/hooks';
import { terminalCloseCodes } from '../../src/contract/web-protocol';
import { Button } from '../components/controls';
import { t } from '../components/i18n';
import { QueryStatus } from '../components/query-status';
import { linkTo, type RouteTo } from '../components/route';
import { useQuery } from '../components/use-query';
import type { Connection } from './connection';
import './terminal.css';

declare global {
  interface Window {
    xterm?: { Terminal: typeof Terminal; FitAddon: typeof FitAddon };
  }
}

/** The keys that a phone's keyboard lacks, as label, name and bytes. */
const keys = [
  ['Esc', 'Escape', '\x1b'],
  ['⇥', 'Tab', '\t'],
  ['⇤', 'Shift+Tab', '\x1b[Z'],
  ['^C', 'Ctrl+C', '\x03'],
  ['←', t`Left`, '\x1b[D'],
  ['↑', t`Up`, '\x1b[A'],
  ['↓', t`Down`, '\x1b[B'],
  ['→', t`Right`, '\x1b[C'],
  ['⏎', 'Enter', '\r'],
] as const;

interface Props {
  connection: Connection;
  route: RouteTo<'terminal'>;
}

/** A run's live terminal, for a dialog that only it can answer. */
export function TerminalView({ connection, route: { task, run } }: Props) {
  const xterm = useQuery(loadXterm, 'nothing');
  const element = useRef<HTMLDivElement>(null);
  const terminal = useRef<Terminal>();
  const [closeCode, setCloseCode] = useState<number>();
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    if (!xterm.value || !element.current) return undefined;
    setCloseCode(undefined);
    const screen = (terminal.current = new xterm.value.Terminal({ fontSize: innerWidth < 600 ? 11 : 14 }));
    const fit = new xterm.value.FitAddon();
    screen.loadAddon(fit);
    screen.open(element.current);
    fit.fit();

    const socket = connection.openTerminal(task, run);
    const send = (frame: string | Uint8Array<ArrayBuffer>) => {
      if (socket.readyState === WebSocket.OPEN) socket.send(frame);
    };
    const sendSize = () => send(JSON.stringify({ columns: screen.cols, rows: screen.rows }));
    socket.binaryType = 'arraybuffer';
    socket.onopen = sendSize;
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => screen.write(new Uint8Array(data));
    socket.onclose = ({ code }) => setCloseCode(code);
    screen.onResize(sendSize);
    screen.onData((typed) => send(new TextEncoder().encode(typed)));
    const sizes = new ResizeObserver(() => fit.fit());
    sizes.observe(element.current);

    return () => {
      sizes.disconnect();
      socket.onclose = socket.onmessage = null;
      socket.close();
      screen.dispose();
    };
  }, [xterm.value, attempt]);

  const press = (bytes: string) => {
    const { current } = terminal;
    const isArrow = /^\x1b\[[A-D]$/.test(bytes);
    current?.input(isArrow && current.modes.applicationCursorKeysMode ? bytes.replace('[', 'O') : bytes);
  };

  return (
    <main class="terminal-view" aria-label={t`Terminal`}>
      <a class="back" href={linkTo({ view: 'task', task })}>{t`Task #${task}`}</a>
      <QueryStatus of={xterm} />
      {closeCode !== undefined && (
        <div class="card warning row" role="alert">
          <span class="grow">{whyClosed(closeCode)}</span>
          <Button onClick={() => setAttempt(attempt + 1)}>{t`Try again`}</Button>
        </div>
      )}
      <div class="terminal-screen" ref={element} />
      {/* A press on a key must leave the focus in the terminal, or the phone's keyboard would close. */}
      <div
        class="terminal-keys"
        role="group"
        aria-label={t`Keys`}
        onMouseDown={(event) => event.preventDefault()}
      >
        {keys.map(([label, name, bytes]) => (
          <button key={name} type="button" class="button" title={name} onClick={() => press(bytes)}>
            <span aria-hidden="true">{label}</span>
            <span class="unseen">{name}</span>
          </button>
        ))}
      </div>
    </main>
  );
}

function whyClosed(code: number): string {
  switch (code) {
    case terminalCloseCodes.notGranted:
      return t`This device may not use terminals. On your computer, allow it in “Devam: Manage Web Page and Devices”, or with “devam devices terminal”.`;
    case terminalCloseCodes.ended:
    case terminalCloseCodes.notLive:
      return t`The agent is not running. Send it a message to start it again.`;
    default:
      return t`The connection to the terminal was lost.`;
  }
}

async function loadXterm(): Promise<NonNullable<Window['xterm']>> {
  const load = (element: HTMLElement) =>
    new Promise((settle) => {
      element.onload = element.onerror = settle;
      document.head.append(element);
    });
  if (!window.xterm) {
    await Promise.all([
      load(Object.assign(document.createElement('link'), { rel: 'stylesheet', href: 'terminal.css' })),
      load(Object.assign(document.createElement('script'), { src: 'terminal.js' })),
    ]);
  }
  if (!window.xterm) throw new Error(t`Your computer did not answer.`);
  return window.xterm;
}
