import { render } from 'preact';
import { SurfaceContext } from './components/surface';
import { App } from './web/app';
import { Connection } from './web/connection';
import { PageStorage } from './web/page-storage';
import { words } from './web/said';

document.documentElement.lang = words.locale;

/** Spares a phone's radio. */
const restMs = 250;

const storage = new PageStorage();
const connection = new Connection(storage);

render(
  <SurfaceContext.Provider value={{ devam: connection, words, drafts: storage.drafts, restMs }}>
    <App connection={connection} />
  </SurfaceContext.Provider>,
  document.body,
);
