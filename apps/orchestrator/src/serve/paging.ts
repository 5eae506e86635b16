export interface Paging {
  offset: number;
  limit: number;
}

export const pageOf = <Item>(items: readonly Item[], { offset, limit }: Paging) => ({
  total: items.length,
  offset,
  items: items.slice(offset, offset + limit),
});
