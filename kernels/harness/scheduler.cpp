// Runs blocks on the host. A block's threads run one after another on a fiber, and only a thread that
// waits at a barrier keeps its fiber, so a kernel without barriers pays for none.
#include <link.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "block.h"

namespace {

constexpr unsigned max_threads = 1024, warp_size = 32;
enum Order { any_order, forwards, backwards };
constexpr unsigned long stack_bytes = 256 * 1024, fence_bytes = 64 * 1024;

// swapcontext makes a system call for each switch, so it only starts a fiber; _longjmp does the rest.
struct Fiber {
    jmp_buf resume;
    bool created, waiting;
    TuneScope scope;
};

struct Scheduler {
    Fiber fibers[max_threads];
    Fiber* current;
    jmp_buf resume;
    TuneBlock block;
    TuneThreads* threads;
};
thread_local Scheduler* scheduler;

__attribute__((noinline)) void yield() {
    if (!_setjmp(scheduler->current->resume)) _longjmp(scheduler->resume, 1);
}

void wait(TuneScope scope) {
    scheduler->current->waiting = true;
    scheduler->current->scope = scope;
    yield();
}

void fiber_main() {
    for (;;) {
        scheduler->threads(&scheduler->block);
        yield();
    }
}

__attribute__((noinline)) void start_fiber() {
    void* memory = mmap(nullptr, fence_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    mprotect(memory, fence_bytes, PROT_NONE);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = static_cast<char*>(memory) + fence_bytes;
    context.uc_stack.ss_size = stack_bytes;
    makecontext(&context, fiber_main, 0);
    setcontext(&context);
}

__attribute__((noinline)) void run(Fiber& fiber) {
    scheduler->current = &fiber;
    fiber.waiting = false;
    if (_setjmp(scheduler->resume)) return;
    if (fiber.created) _longjmp(fiber.resume, 1);
    fiber.created = true;
    start_fiber();
}

bool waits(TuneScope scope, unsigned first, unsigned last) {
    for (unsigned index = first; index < last; ++index)
        if (scheduler->fibers[index].waiting && scheduler->fibers[index].scope == scope) return true;
    return false;
}

// Takes one warp's fibers as far as the block's next barrier.
void advance(TuneScope scope, unsigned first, unsigned last) {
    do {
        for (Fiber* fiber = scheduler->fibers + first; fiber < scheduler->fibers + last; ++fiber)
            if (fiber->waiting && fiber->scope == scope) run(*fiber);
    } while (waits(scope = tune_warp_scope, first, last));
}

// A warp goes as far as it can before the next begins, so that only the block's barrier holds two together.
void run_block() {
    TuneBlock& block = scheduler->block;
    unsigned starts[max_threads / warp_size + 1] = {0}, warps = 0, used = 0;
    while (block.started < block.threads) {
        const unsigned left = block.threads - block.started;
        block.limit += block.backwards ? (left - 1) % warp_size + 1 : left < warp_size ? left : warp_size;
        while (block.started < block.limit) {
            run(scheduler->fibers[used]);
            used += scheduler->fibers[used].waiting;
        }
        advance(tune_warp_scope, starts[warps], used);
        starts[++warps] = used;
    }
    while (waits(tune_block_scope, 0, used))
        for (unsigned warp = 0; warp < warps; ++warp) advance(tune_block_scope, starts[warp], starts[warp + 1]);
}

// Zeroes this host thread's copy of the shared memory of the library that holds `code`. What an earlier launch
// left there would give the right values to a thread that reads too soon.
int forget_shared(dl_phdr_info* library, size_t, void* code) {
    const ElfW(Phdr)* variables = nullptr;
    bool holds = false;
    for (const ElfW(Phdr)* part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; ++part) {
        if (part->p_type == PT_TLS) variables = part;
        holds |= part->p_type == PT_LOAD && (ElfW(Addr))code - library->dlpi_addr - part->p_vaddr < part->p_memsz;
    }
    if (holds && variables && library->dlpi_tls_data)
        memset((char*)library->dlpi_tls_data + variables->p_filesz, 0, variables->p_memsz - variables->p_filesz);
    return holds;
}

}  // namespace

// Runs the blocks numbered from `first` up to `last`. `shape` is the grid's three sizes, the block's, and an Order.
extern "C" __attribute__((visibility("default"))) void tune_run_blocks(
    TuneThreads* threads, const char* arguments, const unsigned* shape, unsigned long first, unsigned long last) {
    if (!scheduler) scheduler = new Scheduler();
    scheduler->threads = threads;
    if (shape[6] != any_order) dl_iterate_phdr(forget_shared, (void*)threads);
    for (unsigned long number = first; number < last; ++number) {
        const unsigned x = number % shape[0], y = number / shape[0] % shape[1], z = number / shape[0] / shape[1];
        scheduler->block = {{shape[0], shape[1], shape[2]}, {shape[3], shape[4], shape[5]}, {x, y, z},
                            shape[3] * shape[4] * shape[5], 0, 0, shape[6] == backwards, arguments, wait};
        run_block();
    }
}
