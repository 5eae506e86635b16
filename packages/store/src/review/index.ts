export { readCellResults, type CellResults, type StudyCells } from './cell-results.js';
export { isImported } from './imported.js';
