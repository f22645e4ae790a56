import { render } from 'preact';
import { SurfaceContext, type Surface } from './components/surface';
import { connectToEditor } from './task-page/editor';
import { Page } from './task-page/page';

void connectToEditor().then((editor) => {
  const surface: Surface = {
    devam: editor.devam,
    drafts: editor.drafts,
    openLink: (url) => void editor.act({ kind: 'link', url }),
  };
  render(
    <SurfaceContext.Provider value={surface}>
      <Page editor={editor} />
    </SurfaceContext.Provider>,
    document.body,
  );
});
