// A grid-stride loop over tiles: UNROLL vectors into registers, then out.
#include <tune/vector.h>

#ifndef NONTEMP
#define NONTEMP 0
#endif

__global__ void __launch_bounds__(BS) memcpy_persistent(tune::Vector* dst, const tune::Vector* src,
                                                        uint64_t vectors) {
    uint64_t first = uint64_t(blockIdx.x) * BS * UNROLL + threadIdx.x;
#pragma unroll 1
    for (; first + (UNROLL - 1) * BS < vectors; first += uint64_t(gridDim.x) * BS * UNROLL) {
        tune::Vector held[UNROLL];
#pragma unroll
        for (int j = 0; j < UNROLL; ++j) held[j] = tune::load<NONTEMP>(src + first + j * BS);
#pragma unroll
        for (int j = 0; j < UNROLL; ++j) tune::store<NONTEMP>(dst + first + j * BS, held[j]);
    }
    for (; first < vectors; first += BS) tune::store<NONTEMP>(dst + first, tune::load<NONTEMP>(src + first));
}
