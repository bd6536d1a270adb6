// Moves tiles of a row-major square matrix of floats.
#pragma once

namespace tune {

// AMD's compiler splits a * b + c to pack the multiplications. NVIDIA's fuses it, and the host's fmaf is a call.
__device__ __forceinline__ float multiply_add(float a, float b, float c) {
#if defined(TUNE_HIP)
    return fmaf(a, b, c);
#else
    return c + a * b;
#endif
}

// Floats that move in one access. Their address must be a multiple of their size.
template <int width> struct alignas(4 * width) Floats {
    float value[width];

    __device__ static Floats& at(float* address) { return *reinterpret_cast<Floats*>(address); }

    __device__ void unpack(float* to) const {
        const Floats whole = *this;
#pragma unroll
        for (int i = 0; i < width; ++i) to[i] = whole.value[i];
    }
};

// One thread's pieces of a tile, held in registers on their way to LDS. `width` must divide `n` and `columns`.
template <int rows, int columns, int width, int threads> class TileLoader {
    static constexpr unsigned across = columns / width, total = rows * across, own = (total + threads - 1) / threads;
    const float* from[own];
    Floats<width> held[own];

    template <class Visit> __device__ __forceinline__ static void pieces(Visit visit) {
#pragma unroll
        for (unsigned i = 0; i < own; ++i) {
            const unsigned thread = threadIdx.x, piece = i * threads + thread;
            // The first form shows the compiler that a thread's pieces are a constant distance apart.
            if constexpr (total % threads == 0 && threads % across == 0)
                visit(i, i * (threads / across) + thread / across, thread % across * width);
            else if (total % threads == 0 || piece < total) visit(i, piece / across, piece % across * width);
        }
    }

public:
    // Past the matrix's edge a tile repeats the last row or piece, which costs nothing in the loop. The caller
    // must discard what it computes from those.
    __device__ TileLoader(const float* matrix, int n, int top, int left) : from(), held() {
#if defined(TUNE_HIP)
        // One pointer left null would turn the global loads into flat ones, which are awaited with those from LDS.
        for (const float*& each : from) each = matrix;
#endif
        pieces([&](int i, int row, int column) {
            from[i] = matrix + size_t(min(top + row, n - 1)) * n + min(left + column, n - width);
        });
    }

    __device__ void load() {
        pieces([&](int i, int, int) { held[i] = *reinterpret_cast<const Floats<width>*>(from[i]); });
    }

    // Loads the tile's first rows and columns, and zeros for the rest.
    __device__ void load_corner(int height, int breadth) {
        pieces([&](int i, int row, int column) {
            held[i] = {};
            if (row < height && column < breadth) held[i] = *reinterpret_cast<const Floats<width>*>(from[i]);
        });
    }

    __device__ void advance(size_t floats) {
        pieces([&](int i, int, int) { from[i] += floats; });
    }

    // Calls `visit(row, column, piece)` for each piece last loaded.
    template <class Visit> __device__ void each(Visit visit) const {
        pieces([&](int i, int row, int column) { visit(row, column, held[i]); });
    }
};

}  // namespace tune
