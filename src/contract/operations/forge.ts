export const forgeOperations = {};
