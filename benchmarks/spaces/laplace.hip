// A 13-point Laplacian on a periodic cube whose side is a power of two. A thread marches through DEPTH planes.

__global__ void laplace(float* __restrict__ out, const float* __restrict__ in, int n) {
    auto at = [&](int x, int y, int z) { return in[((z & (n - 1)) * n + (y & (n - 1))) * n + (x & (n - 1))]; };
    const int unroll = UNROLL, front = (blockIdx.z * blockDim.z + threadIdx.z) * DEPTH;
#pragma unroll unroll
    for (int z = front; z < front + DEPTH; z++)
#pragma unroll
        for (int tile = 0; tile < TILE_X * TILE_Y; tile++) {
            int dx = tile % TILE_X, y = (blockIdx.y * blockDim.y + threadIdx.y) * TILE_Y + tile / TILE_X;
            int x = blockIdx.x * blockDim.x * TILE_X + (STRIDED ? dx * blockDim.x + threadIdx.x : threadIdx.x * TILE_X + dx);
            auto ring = [&](int r) {
                return at(x - r, y, z) + at(x + r, y, z) + at(x, y - r, z) + at(x, y + r, z) + at(x, y, z - r) +
                       at(x, y, z + r);
            };
            float value = (16 * ring(1) - ring(2) - 90 * at(x, y, z)) / 12;
            if (x < n && y < n && z < n) out[(z * n + y) * n + x] = value;
        }
}
