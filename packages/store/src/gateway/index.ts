export { createToken, findTokenHolder, listTokens, revokeToken, type TokenHolder, type TokenRole } from './tokens.js';
