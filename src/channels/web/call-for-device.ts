import * as z from 'zod';
import type { Devam } from '../../contract/devam';
import { isOperation, operations } from '../../contract/operations/all';
import { DevamError } from '../../model/errors';

/** In every operation that a device may call, this is the only way to name a folder. */
const Placed = z.object({ directory: z.string() });

/** Does what a paired device asks, within Devam's projects. The contract checks the input. */
export async function callForDevice(devam: Devam, name: string, input: unknown): Promise<unknown> {
  if (!isOperation(name) || !operations[name].access.includes('remote'))
    throw new DevamError('refused', `"${name}" cannot be done from the web page.`);

  const directory = Placed.safeParse(input).data?.directory;
  if (directory !== undefined) {
    const { projects } = await devam.call('overview', {});
    if (!projects.some(({ root }) => root === directory))
      throw new DevamError('refused', "The web page can name only the folder of one of Devam's projects.");
  }
  return devam.call(name, input as never);
}
