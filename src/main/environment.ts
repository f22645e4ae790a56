import { withLoginEnvironment } from '../platform/login-environment';
import { Address, connectToSocket } from '../platform/sockets';

/** Runs in a hidden terminal, and tells the window that opened it what environment a terminal gets. */
async function report(): Promise<void> {
  const { DEVAM_REPORT_TO: address = '', ...environment } = process.env;
  delete environment.ELECTRON_RUN_AS_NODE;
  const socket = await connectToSocket(Address.parse(JSON.parse(address)), 'environment');
  socket.resume();
  socket.send(JSON.stringify(await withLoginEnvironment(environment)));
}

// The window does without it after a while, and a failing exit would make the editor show a notification.
report().catch(() => undefined);
