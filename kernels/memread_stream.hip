// Each block sums one contiguous span.
#include <tune/tiles.h>
#include <tune/vector.h>

#if defined(TUNE_HIP)
#if defined(__gfx900__) || defined(__gfx906__) || defined(__gfx908__)
constexpr int fit_in_registers = 8;
#else
constexpr int fit_in_registers = 16;
#endif

// Left alone, AMD's compiler waits for the first load before it issues the rest.
__device__ inline void add_in_batches(uint32_t& sum, const tune::Vector* from) {
    constexpr int batch = UNROLL < fit_in_registers ? UNROLL : fit_in_registers;
#pragma unroll
    for (int first = 0; first < UNROLL; first += batch) {
        tune::Vector held[batch] = {}, parts = {};
#pragma unroll
        for (int j = 0; j < batch; ++j)
            if (first + j < UNROLL) held[j] = tune::load<NONTEMP>(from + (first + j) * BS);
        __builtin_amdgcn_sched_barrier(0);
#pragma unroll
        for (int j = 0; j < batch; ++j) parts += held[j];
        sum += parts.x + parts.y + parts.z + parts.w;
        asm volatile("" : "+v"(sum) : : "memory");  // Keeps these additions ahead of the next batch.
    }
}
#endif

__global__ void __launch_bounds__(BS) memread_stream(uint32_t* sums, const tune::Vector* src, uint64_t vectors,
                                                     uint32_t each, uint32_t over, uint32_t slots, int checking) {
    uint32_t sum = 0;
    tune::for_own_tiles<BS * UNROLL>(vectors, each, over, [&](uint64_t tile, auto extent) {
#if defined(TUNE_HIP)
        if (extent.whole) return add_in_batches(sum, src + tile * UNROLL * BS + threadIdx.x);
#endif
#pragma unroll
        for (int j = 0; j < UNROLL; ++j) {
            const uint64_t index = (tile * UNROLL + j) * BS + threadIdx.x;
            if (extent.whole || index < vectors) {
                const tune::Vector v = tune::load<NONTEMP>(src + index);
                sum += v.x + v.y + v.z + v.w;
            }
        }
    });
    // A timed launch all but never stores, yet the compiler cannot know that, so it keeps every load.
    if (checking || sum == TUNE_POISON) atomicAdd(&sums[(blockIdx.x * BS + threadIdx.x) % slots], sum);
}
