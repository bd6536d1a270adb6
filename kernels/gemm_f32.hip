// C = A B, for row-major n-by-n matrices. A block computes BM x BN elements of C, BK terms a step, and a
// thread TM x TN of them. docs/gemm.md describes each switch.
#include <tune/matrix.h>

using tune::Floats;

constexpr int threads_down = BM / TM, threads_across = BN / TN, threads = threads_down * threads_across;

// A thread's rows and columns of the block's tile. They come in strips, with its neighbours' strips between
// them, so that a wave reads consecutive words of LDS.
struct Place {
    static constexpr int lanes_across = WARP_TILE ? 8 : threads_across;
    static constexpr int lanes_down = WARP_TILE ? WAVE / lanes_across : threads_down;
    int first_row, first_column;

    __device__ explicit Place(unsigned thread) {
        unsigned down = thread / threads_across, across = thread % threads_across, top = 0, left = 0;
        if constexpr (WARP_TILE) {
            // Lanes zigzag over two rows, so that each four of them share two strips of A and two of B.
            const unsigned wave = thread / WAVE, lane = thread % WAVE, waves_across = threads_across / lanes_across;
            down = lane / (2 * lanes_across) * 2 + lane % 2, across = lane / 2 % lanes_across;
            top = wave / waves_across * lanes_down * TM, left = wave % waves_across * lanes_across * TN;
        }
        first_row = top + down * STRIP_M, first_column = left + across * STRIP_N;
    }

    __device__ int row(int i) const { return first_row + i / STRIP_M * STRIP_M * lanes_down + i % STRIP_M; }
    __device__ int column(int j) const { return first_column + j / STRIP_N * STRIP_N * lanes_across + j % STRIP_N; }
};

// One step's tiles in LDS. The padding spreads a transposing store over the banks.
struct Tiles {
    alignas(16) float a[TRANSPOSE ? BK * (BM + 4) : BM * BK];
    alignas(16) float b[BK][BN];

    __device__ float& a_at(int row, int k) { return a[TRANSPOSE ? k * (BM + 4) + row : row * BK + k]; }
};

// A thread's factors for one k.
struct Fragment {
    float a[TM], b[TN];

    __device__ __forceinline__ void read(Tiles& tiles, Place place, int k) {
#pragma unroll
        for (int i = 0; i < TM; i += STRIP_M) Floats<STRIP_M>::at(&tiles.a_at(place.row(i), k)).unpack(a + i);
#pragma unroll
        for (int j = 0; j < TN; j += STRIP_N) Floats<STRIP_N>::at(&tiles.b[k][place.column(j)]).unpack(b + j);
    }

    // Odd rows run backwards, so that every FMA shares a factor with the one before and saves a register read.
    __device__ __forceinline__ void add_products(float (&sums)[TM][TN]) const {
#pragma unroll
        for (int i = 0; i < TM; ++i) {
#pragma unroll
            for (int along = 0; along < TN; ++along) {
                const int j = i % 2 ? TN - 1 - along : along;
                sums[i][j] = tune::multiply_add(a[i], b[j], sums[i][j]);
            }
        }
    }
};

__global__ void __launch_bounds__(threads, OCCUPANCY)
gemm_f32(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
    __shared__ Tiles tiles[1 + DOUBLE_BUFFER];
    const int top = blockIdx.y * BM, left = blockIdx.x * BN;
    const Place place(threadIdx.x);
    tune::TileLoader<BM, BK, WIDTH, threads> from_a(a, n, top, 0);
    tune::TileLoader<BK, BN, WIDTH, threads> from_b(b, n, 0, left);

    // The odd terms go first, padded with zeros, so that every later step is whole and needs no bounds checks.
    const int odd_terms = (n - 1) % BK + 1;
    int passed = odd_terms;
    const auto load_next = [&](bool exists) {
        from_a.advance(passed), from_b.advance(size_t(passed) * n);
        if (exists) from_a.load(), from_b.load();
        passed = BK;
    };
    // Prefetching just before the barrier keeps the compiler from moving the loads down to their first use.
    const auto publish = [&](Tiles& to, bool another_follows) {
        from_a.each([&](int row, int k, Floats<WIDTH> piece) {
            if constexpr (TRANSPOSE) {
#pragma unroll
                for (int i = 0; i < WIDTH; ++i) to.a_at(row, k + i) = piece.value[i];
            } else {
                Floats<WIDTH>::at(&to.a_at(row, k)) = piece;
            }
        });
        from_b.each([&](int k, int column, Floats<WIDTH> piece) { Floats<WIDTH>::at(&to.b[k][column]) = piece; });
        if (PREFETCH) load_next(another_follows);
        __syncthreads();
    };

    float sums[TM][TN] = {};
    Fragment fragments[2];
    int current = 0;
    from_a.load_corner(BM, odd_terms), from_b.load_corner(odd_terms, BN);
    publish(tiles[0], n > BK);
    if (READ_AHEAD) fragments[0].read(tiles[0], place, 0);
#pragma unroll 1
    for (int remaining = n - odd_terms; remaining >= 0; remaining -= BK) {
#pragma unroll
        for (int k = 0; k < BK; ++k) {
            if (!READ_AHEAD) fragments[k % 2].read(tiles[current], place, k);
            // The step's last factors are now in registers, so the tiles can change under their products.
            // The last step publishes stale tiles that nothing uses, which spares the loop a branch.
            if (k == BK - 1) {
                if (!PREFETCH) load_next(remaining > 0);
                if (DOUBLE_BUFFER) current ^= 1;
                else __syncthreads();
                publish(tiles[current], remaining > BK);
            }
            if (READ_AHEAD) fragments[(k + 1) % 2].read(tiles[current], place, (k + 1) % BK);
            fragments[k % 2].add_products(sums);
        }
    }

    // Vector stores would pin the sums to aligned runs of registers, and that slows the loop by more than they save.
#pragma unroll
    for (int i = 0; i < TM; ++i) {
#pragma unroll
        for (int j = 0; j < TN; ++j) {
            const int row = top + place.row(i), column = left + place.column(j);
            if (row < n && column < n) c[size_t(row) * n + column] = sums[i][j];
        }
    }
}
