#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdint.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

template <typename Real, int STEP>
__global__ void library(float* out, const __half* in, __half scale, std::uint32_t n) {
    static_assert(std::is_same_v<Real, float> || std::is_same<Real, double>::value);
    static_assert(std::is_unsigned<const size_t>::value && !std::is_unsigned_v<int> && !std::is_unsigned_v<float>);
    static_assert(std::numeric_limits<std::int16_t>::min() == INT16_MIN && std::numeric_limits<int>::max() == INT_MAX);
    extern __shared__ float staged[];
    const std::size_t i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
    assert(n % blockDim.x == 0);
    staged[threadIdx.x] = __half2float(__hmul(in[i], scale));
    __syncthreads();
    const float4 pair = make_float4(staged[threadIdx.x ^ 1], 0, 0, 0) * 2.0f + make_float4(1, 1, 1, 1);
    Real sum = std::max<Real>(pair.x, std::numeric_limits<float>::lowest());
#pragma unroll STEP
    for (int k = 0; k < 4; ++k) sum += std::sqrt(abs(pair.x)) + __expf(0.0f) * fmin(pair.y, FLT_MAX);
    out[i] = sum + __popcll(__ballot(threadIdx.x % warpSize < 3)) + __shfl_xor(staged[threadIdx.x], 1);
}
