export { claimOwnership, type Owner } from './owning/claim-ownership';
export { serve } from './owning/serve';
