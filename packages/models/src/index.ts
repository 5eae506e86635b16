export { fitOvaHead, ovaLogits, type OvaHead } from './ova-frozen/ova-head.js';
