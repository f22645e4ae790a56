export const webOperations = {};
