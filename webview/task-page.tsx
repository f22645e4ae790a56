import { render } from 'preact';
import { connectToEditor } from './task-page/editor';
import { Page } from './task-page/page';

void connectToEditor().then((editor) => render(<Page editor={editor} />, document.body));
