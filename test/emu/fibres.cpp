/* Runs a grid of threads. A fibre runs one thread after another until one has to wait, so a kernel
 * that never waits costs no switches. Every other block runs its threads in reverse, which shows up
 * a missing barrier in either direction. */
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <ucontext.h>
#include <vector>

#include "test/emu/cuda_runtime.h"

thread_local dim3 threadIdx, blockIdx, gridDim;

namespace
{

constexpr size_t STACK_BYTES = 64 << 10;
constexpr unsigned WARP = 32;

struct place {
    void *registers[5]; /* as __builtin_setjmp wants them */
};

struct fibre {
    place stopped;
    char stack[STACK_BYTES];
};

struct thread_state {
    fibre *parked = nullptr; /* where it stopped, until it is resumed */
    bool waiting = false;
    unsigned mask = 0; /* of the exchange that it waits in; 0 at a barrier */
    int source_lane = 0;
    double given = 0, taken = 0;
    unsigned ballot = 0; /* the lanes of its exchange that gave other than 0 */
};

struct block_state {
    dim3 size;
    const std::function<void()> *body = nullptr;
    std::vector<thread_state> threads;
    bool reversed = false;
    unsigned started = 0, finished = 0, at_barrier = 0, current = 0;
    int votes = 0, last_votes = 0; /* at the barrier that is filling, and at the one before */
    fibre *running = nullptr;
    place scheduler = {};
    std::vector<std::unique_ptr<fibre>> fibres; /* kept from block to block */
};

thread_local block_state block;

[[noreturn]] void fail(const char *reason)
{
    fprintf(stderr, "emulated kernel, block (%u, %u, %u): %s\n", blockIdx.x, blockIdx.y, blockIdx.z,
            reason);
    abort();
}

unsigned in_turn(unsigned turn)
{
    return block.reversed ? static_cast<unsigned>(block.threads.size()) - 1 - turn : turn;
}

void become(unsigned thread)
{
    const dim3 size = block.size;
    block.current = thread;
    threadIdx = dim3(thread % size.x, thread / size.x % size.y, thread / size.x / size.y);
}

/* swapcontext makes a system call, and is ten times slower than this. The sanitizers would take
 * the jump for the end of a stack. */
__attribute__((noinline, no_sanitize("address", "undefined"))) void jump(place *to)
{
    __builtin_longjmp(to->registers, 1);
}

__attribute__((noinline, no_sanitize("address"))) void leave(place *from, place *to)
{
    if (!__builtin_setjmp(from->registers))
        jump(to);
}

void run_threads()
{
    for (;;) {
        for (; block.started < block.threads.size(); block.finished++) {
            become(in_turn(block.started++));
            (*block.body)();
        }
        leave(&block.running->stopped, &block.scheduler);
    }
}

void switch_to(fibre *next)
{
    block.running = next;
    leave(&block.scheduler, &next->stopped);
}

void add_fibre()
{
    block.fibres.push_back(std::make_unique<fibre>());
    block.running = block.fibres.back().get();
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = { block.running->stack, 0, STACK_BYTES };
    start.uc_link = nullptr;
    makecontext(&start, run_threads, 0);
    if (!__builtin_setjmp(block.scheduler.registers))
        setcontext(&start);
}

void park()
{
    block.threads[block.current].parked = block.running;
    leave(&block.running->stopped, &block.scheduler);
}

void run_block()
{
    const unsigned count = block.size.x * block.size.y * block.size.z;
    block.threads.assign(count, {});
    block.started = block.finished = block.at_barrier = 0;
    for (size_t used = 0; block.started < count; used++) {
        if (used < block.fibres.size())
            switch_to(block.fibres[used].get());
        else
            add_fibre();
    }
    while (block.finished < count) {
        bool progress = false;
        for (unsigned turn = 0; turn < count; turn++) {
            thread_state &thread = block.threads[in_turn(turn)];
            if (!thread.parked || thread.waiting)
                continue;
            fibre *parked = thread.parked;
            thread.parked = nullptr;
            become(in_turn(turn));
            switch_to(parked);
            progress = true;
        }
        if (!progress)
            fail("threads wait for one that never comes");
    }
}

/* Completes the exchange if all its lanes have come. */
void try_exchange(unsigned mask)
{
    const unsigned first = block.current / WARP * WARP;
    thread_state *lanes = &block.threads[first];
    for (unsigned turn = 0; turn < WARP; turn++) {
        /* Lanes come in turn, so the next one is the likeliest to be missing. */
        const unsigned lane = (block.reversed ? block.current - turn : block.current + turn) % WARP;
        if (mask >> lane & 1 && (first + lane >= block.threads.size() || !lanes[lane].waiting ||
                                 lanes[lane].mask != mask))
            return;
    }
    unsigned ballot = 0;
    for (unsigned lane = 0; lane < WARP; lane++)
        if (mask >> lane & 1 && lanes[lane].given != 0)
            ballot |= 1U << lane;
    for (unsigned lane = 0; lane < WARP; lane++) {
        if (mask >> lane & 1) {
            lanes[lane].taken = lanes[lanes[lane].source_lane].given;
            lanes[lane].ballot = ballot;
            lanes[lane].waiting = false;
        }
    }
}

} // namespace

int emu_lane()
{
    return static_cast<int>(block.current % WARP);
}

double emu_exchange(unsigned mask, double value, int lane)
{
    if (!(mask >> emu_lane() & 1) || !(mask >> lane & 1))
        fail("a shuffle involves a lane outside its mask");
    thread_state &self = block.threads[block.current];
    self = { nullptr, true, mask, lane, value, 0 };
    try_exchange(mask);
    if (self.waiting)
        park();
    return self.taken;
}

unsigned __ballot_sync(unsigned mask, int vote) // NOLINT(bugprone-reserved-identifier)
{
    emu_exchange(mask, vote, emu_lane());
    return block.threads[block.current].ballot;
}

int __syncthreads_count(int vote) // NOLINT(bugprone-reserved-identifier)
{
    block.threads[block.current] = { nullptr, true, 0, 0, 0, 0 };
    block.votes += vote != 0;
    if (++block.at_barrier == block.threads.size()) {
        block.at_barrier = 0;
        block.last_votes = std::exchange(block.votes, 0);
        for (thread_state &thread : block.threads)
            thread.waiting = false;
    }
    park();
    return block.last_votes;
}

void emu_run_grid(dim3 grid, dim3 size, const std::function<void()> &thread)
{
    gridDim = grid;
    block.size = size;
    block.body = &thread;
    for (unsigned i = 0; i < grid.x * grid.y * grid.z; i++) {
        blockIdx = dim3(i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y);
        block.reversed = !block.reversed;
        run_block();
    }
}
