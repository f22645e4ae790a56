import { Disposable, Uri, ViewColumn, window, type ExtensionContext, type WebviewPanel } from 'vscode';
import * as z from 'zod';
import { Ordinal } from '../../model/values';
import type { OwnerConnection } from '../connection/owner-connection';
import { language, taskName } from '../ui/labels';
import type { WindowState } from '../ui/window-state';
import type { Drafts, Spot } from './messages';
import type { PageAction } from './page-action';
import { PageHost, type Call } from './page-host';
import { pageHtml } from './page-html';

const viewType = 'devam.task';

/** The characters of a title that fit a tab. */
const titleLength = 30;

/** What a page leaves with VS Code, to be opened again after a reload. */
const PageState = z.object({ task: Ordinal });

interface Options {
  context: ExtensionContext;
  devam: Pick<OwnerConnection, 'onEvent'>;
  windowState: WindowState;
  call: Call;
  /** Does what a page asks of the editor. If it rejects, the page shows why. */
  act: (task: number, action: PageAction) => unknown;
}

/** The task pages of one window, one for each task. To restore them, activate on `onWebviewPanel:devam.task`. */
export class TaskPages {
  private readonly pages = new Map<number, { panel: WebviewPanel; host: PageHost }>();
  private readonly serializer: Disposable;

  constructor(private readonly options: Options) {
    this.serializer = window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel: (panel, state) => {
        const task = PageState.safeParse(state).data?.task;
        if (task === undefined) panel.dispose();
        else this.adopt(panel, task);
        return Promise.resolve();
      },
    });
  }

  /** The task whose page is the active editor. */
  get activeTask(): number | undefined {
    return [...this.pages].find(([, { panel }]) => panel.active)?.[0];
  }

  open({ task, ...spot }: { task: number } & Spot, { preserveFocus = false } = {}): void {
    const existing = this.pages.get(task);
    existing?.panel.reveal(undefined, preserveFocus);
    const { host } =
      existing ??
      this.adopt(
        window.createWebviewPanel(
          viewType,
          `#${task}`,
          { viewColumn: ViewColumn.Active, preserveFocus },
          { retainContextWhenHidden: true, enableFindWidget: true },
        ),
        task,
      );
    host.reveal(spot);
  }

  /** The panels stay, so that VS Code can restore them. */
  dispose(): void {
    this.serializer.dispose();
  }

  private adopt(panel: WebviewPanel, task: number) {
    const { context, devam, windowState, call, act } = this.options;
    const { webview } = panel;
    let closed = false;

    const host = new PageHost({
      task,
      call,
      drafts: {
        read: () => windowState.get('pages')[task] ?? {},
        write(drafts) {
          const pages = Object.entries<Drafts>({ ...windowState.get('pages'), [task]: drafts });
          windowState.set(
            'pages',
            Object.fromEntries(pages.filter(([, kept]) => Object.keys(kept).length > 0)),
          );
        },
      },
      post: (message) => {
        if (!closed) void webview.postMessage(message);
      },
      act,
      onRecord: (record) => {
        if (!closed) panel.title = taskName(record, titleLength);
      },
    });
    const tellPresence = () =>
      host.setPresence(!panel.visible ? 'hidden' : window.state.focused ? 'watched' : 'shown');
    const listening = Disposable.from(
      webview.onDidReceiveMessage((message) => host.receive(message)),
      devam.onEvent((event) => host.hear(event)),
      panel.onDidChangeViewState(tellPresence),
      window.onDidChangeWindowState(tellPresence),
    );
    panel.onDidDispose(() => {
      closed = true;
      host.setPresence('hidden');
      listening.dispose();
      if (this.pages.get(task)?.panel === panel) this.pages.delete(task);
    });
    tellPresence();

    const folder = Uri.joinPath(context.extensionUri, 'dist', 'webview');
    const source = (file: string) => webview.asWebviewUri(Uri.joinPath(folder, file)).toString();
    panel.iconPath = Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    const sources = {
      script: source('task-page.js'),
      style: source('task-page.css'),
      origin: webview.cspSource,
    };
    webview.html = pageHtml(sources, language);

    // VS Code restores a tab only once it is shown, and by then its task may have been opened in another.
    this.pages.get(task)?.panel.dispose();
    const page = { panel, host };
    this.pages.set(task, page);
    return page;
  }
}
