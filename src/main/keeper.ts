import { runDetached } from '../keeper/run-detached';

void runDetached();
