export const chatOperations = {};
