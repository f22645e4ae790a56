export const checkOperations = {};
