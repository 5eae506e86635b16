export { chooseGateway, foundGateway } from './founding.js';
export { Gateway, type GatewayOptions } from './gateway.js';
export { createGatewayServer } from './http/server.js';
