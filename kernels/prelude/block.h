// What a kernel built for the host shares with the scheduler that runs its blocks.
#pragma once

enum TuneScope { tune_warp_scope, tune_block_scope };

struct TuneBlock {
    unsigned grid[3], size[3], index[3];
    unsigned threads, started, limit;  // Threads start until `limit` of them have.
    bool backwards;
    const char* arguments;
    void (*wait)(TuneScope);  // Returns once the scope's other threads have also waited, or ended.
};

// Runs the block's next threads, one after another.
typedef void TuneThreads(TuneBlock*);
