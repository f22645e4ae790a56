import { runDetached } from '../keeper/run-detached';

/** For a starter that cannot detach a process, and loads this file instead. */
export { runKeeper } from '../keeper/run-keeper';

if (require.main === module) void runDetached();
