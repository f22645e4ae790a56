export const askingOperations = {};
