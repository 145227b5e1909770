// The kernels of transpose.c. A work-group of 32 x 8 work-items moves a tile of 32 x 32 elements.
#define TILE 32
#define ROWS 8

// Reads along rows, but neighbouring work-items write a whole row apart.
kernel void naive(global const float* in, global float* out, int size) {
  const int x = get_group_id(0) * TILE + get_local_id(0);
  const int y = get_group_id(1) * TILE + get_local_id(1);
  for (int j = 0; j < TILE; j += ROWS) out[x * size + y + j] = in[(y + j) * size + x];
}

// Turns each tile in local memory, so that it both reads and writes along rows.
kernel void tiled(global const float* in, global float* out, int size) {
  local float tile[TILE][TILE + 1];  // The extra column spreads each column over all 32 banks.
  const int column = get_local_id(0), row = get_local_id(1);

  int x = get_group_id(0) * TILE + column;
  int y = get_group_id(1) * TILE + row;
  for (int j = 0; j < TILE; j += ROWS) tile[row + j][column] = in[(y + j) * size + x];

  barrier(CLK_LOCAL_MEM_FENCE);  // Each work-item now reads what others wrote.

  x = get_group_id(1) * TILE + column;
  y = get_group_id(0) * TILE + row;
  for (int j = 0; j < TILE; j += ROWS) out[(y + j) * size + x] = tile[column][row + j];
}
