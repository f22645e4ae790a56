import { render } from 'preact';
import { language } from './components/i18n';
import { SurfaceContext } from './components/surface';
import { App } from './web/app';
import { Connection } from './web/connection';
import { PageStorage } from './web/page-storage';

document.documentElement.lang = language;

/** Fewer requests spare a phone's battery. */
const throttleMs = 250;

const storage = new PageStorage();
const connection = new Connection(storage);

render(
  <SurfaceContext.Provider value={{ devam: connection, drafts: storage.drafts, throttleMs }}>
    <App connection={connection} />
  </SurfaceContext.Provider>,
  document.body,
);
