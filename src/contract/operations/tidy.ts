export const tidyOperations = {};
