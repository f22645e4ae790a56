import { render } from 'preact';
import { language } from './components/i18n';
import { linkTo } from './components/route';
import { SurfaceContext, type Surface } from './components/surface';
import { App } from './web/app';
import { Connection } from './web/connection';
import { PageStorage } from './web/page-storage';

document.documentElement.lang = language;

const storage = new PageStorage();
const connection = new Connection(storage);
const surface: Surface = {
  devam: connection,
  drafts: storage.drafts,
  // Fewer requests spare a phone's battery.
  throttleMs: 250,
  go: (route) => (location.hash = linkTo(route)),
};

render(
  <SurfaceContext.Provider value={surface}>
    <App connection={connection} />
  </SurfaceContext.Provider>,
  document.body,
);
