// STEPS steps of heat flow on an n x n plate, in tiles that stay in LDS with a halo. Beyond the plate it is 0.
#include <cstdint>

__device__ float at(const float* plate, int n, int x, int y) {
    return 0 <= x && x < n && 0 <= y && y < n ? plate[y * n + x] : 0;
}

__device__ float flow(const float* cell, int width, float power) {
    return 0.6f * cell[0] + 0.1f * (cell[-1] + cell[1] + cell[-width] + cell[width]) + power;
}

__global__ void heat(float* out, const float* in, const float* power, int n) {
    extern __shared__ float lds[];
    const int bx = blockDim.x, by = blockDim.y;
    const int width = bx * TILE_X + 2 * STEPS, height = by * TILE_Y + 2 * STEPS;
    const int left = blockIdx.x * bx * TILE_X - STEPS, top = blockIdx.y * by * TILE_Y - STEPS;
    float *now = lds, *next = now + width * height, *kept = next + width * height;
    for (int y = threadIdx.y; y < height; y += by)
        for (int x = threadIdx.x; x < width; x += bx) {
            now[y * width + x] = at(in, n, left + x, top + y);
            if (KEEP_POWER) kept[y * width + x] = at(power, n, left + x, top + y);
        }
    __syncthreads();
    auto advance = [&](int x, int y) {
        return flow(now + y * width + x, width, KEEP_POWER ? kept[y * width + x] : at(power, n, left + x, top + y));
    };
#pragma unroll
    for (int step = 1; step < STEPS; step++) {
        for (int y = step + threadIdx.y; y < height - step; y += by)
            for (int x = step + threadIdx.x; x < width - step; x += bx) next[y * width + x] = advance(x, y);
        __syncthreads();
        float* spent = now;
        now = next, next = spent;
    }
#pragma unroll
    for (int tile = 0; tile < TILE_X * TILE_Y; tile++) {
        int x = STEPS + threadIdx.x + tile % TILE_X * bx, y = STEPS + threadIdx.y + tile / TILE_X * by;
        if (left + x < n && top + y < n) out[(top + y) * n + left + x] = advance(x, y);
    }
}

// Each block works out one cell from scratch, with a thread for every cell that can reach it.
__global__ void check(const float* out, const float* in, const float* power, int n, uint32_t* verdict) {
    const int side = blockDim.x, steps = side / 2, dx = threadIdx.x, dy = threadIdx.y;
    __shared__ float cells[1024];
    int chosen = blockIdx.x * 2654435761u % (n * n), x = chosen % n + dx - steps, y = chosen / n + dy - steps;
    float value = at(in, n, x, y);
    for (int step = 0; step < steps; step++) {
        cells[dy * side + dx] = value;
        __syncthreads();
        if (dx % (side - 1) && dy % (side - 1)) value = flow(cells + dy * side + dx, side, at(power, n, x, y));
        __syncthreads();
    }
    if (dx == steps && dy == steps && !(fabsf(value - out[chosen]) < 1e-4f)) *verdict = 1;
}
