export const searchOperations = {};
