export const conversationOperations = {};
