import { render } from 'preact';
import { SurfaceContext } from './components/surface';
import { english } from './components/words';
import { App } from './web/app';
import { Connection } from './web/connection';
import { pageStorage } from './web/page-storage';

const storage = pageStorage();
const connection = new Connection(storage);

render(
  <SurfaceContext.Provider value={{ devam: connection, words: english, drafts: storage }}>
    <App connection={connection} />
  </SurfaceContext.Provider>,
  document.body,
);
