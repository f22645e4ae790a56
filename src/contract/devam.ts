import type { Input, Output } from '../platform/rpc';
import type { OwnerEvent } from './events';
import type { Contract } from './operations/all';

export type OperationName = keyof Contract;
export type InputOf<Name extends OperationName> = Input<Contract, Name>;
export type OutputOf<Name extends OperationName> = Output<Contract, Name>;

/** Devam as every surface sees it, whichever process owns the stores. */
export interface Devam {
  /** Rejects with a `DevamError` whose message is fit to show. */
  call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>>;
  /** Returns the way to stop listening. */
  onEvent(listener: (event: OwnerEvent) => void): () => void;
}
