// The pull on each of n bodies. A thread takes BODIES of them, and SPLIT threads share the others between them.

__device__ void pull(float3& sum, float4 body, float4 other) {
    float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
    float closeness = rsqrtf(x * x + y * y + z * z + 0.01f), weight = other.w * closeness * closeness * closeness;
    sum.x += x * weight, sum.y += y * weight, sum.z += z * weight;
}

__device__ float4 fetch(const float* bodies, int i) {
    if (VECTOR) return reinterpret_cast<const float4*>(bodies)[i];
    return make_float4(bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2], bodies[4 * i + 3]);
}

__global__ void nbody(float* out, const float* bodies, int n) {
    const int tile = 512, unroll = UNROLL, lane = threadIdx.x % SPLIT;
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) / SPLIT * BODIES;
    __shared__ float4 staged[STAGE ? tile : 1];
    float4 own[BODIES];
    float3 sums[BODIES] = {};
    for (int b = 0; b < BODIES; b++) own[b] = fetch(bodies, (first + b) % n);
    for (int start = 0; start < n; start += tile) {
        if (STAGE) {
            __syncthreads();
            for (int i = threadIdx.x; i < tile; i += blockDim.x) staged[i] = fetch(bodies, start + i);
            __syncthreads();
        }
#pragma unroll unroll
        for (int i = 0; i < tile; i += SPLIT) {
            float4 other = STAGE ? staged[i + lane] : fetch(bodies, start + i + lane);
            for (int b = 0; b < BODIES; b++) pull(sums[b], own[b], other);
        }
    }
    for (int b = 0; b < BODIES; b++) {
        float parts[] = {sums[b].x, sums[b].y, sums[b].z};
        for (int axis = 0; axis < 3; axis++) {
            for (int step = 1; step < SPLIT; step *= 2) parts[axis] += __shfl_xor(parts[axis], step);
            if (!lane && first + b < n) out[3 * (first + b) + axis] = parts[axis];
        }
    }
}
