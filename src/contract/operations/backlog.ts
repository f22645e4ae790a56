export const backlogOperations = {};
