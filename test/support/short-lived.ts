/** Node's flags for a process that ends within seconds: optimising sql.js would be a third of all its work. */
export const shortLived = ['--no-wasm-dynamic-tiering', '--no-wasm-tier-up'];
