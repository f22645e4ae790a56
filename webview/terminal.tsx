// A bundle of its own, as xterm.js is larger than the rest of the page. `web/terminal-view.tsx` loads it on demand.
import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

window.xterm = { Terminal, FitAddon };
