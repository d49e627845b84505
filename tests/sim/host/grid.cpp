// The scheduler: runs the blocks of one launch, each work-item as a fiber.
//
// A wave runs until it ends or meets a barrier, and a block until it ends, so that a missing barrier has its worst
// effect. Only work-items that keep polling are set aside, to let the one that they wait for run.
#include <sys/mman.h>

#include <numeric>

#include "state.h"

namespace sim {

// No multiple of a page, so that the tops of the stacks fall into different cache sets.
constexpr size_t STACK_BYTES = 128 * 1024 + 320;
constexpr size_t MAX_RESIDENT_ITEMS = 1 << 17;
constexpr int PAUSES_IN_A_SLICE = 4;
constexpr size_t SHARED_CANARY_BYTES = 64;

// Visits 0..count in the order that the `order` control selects: 0 rising, 1 falling, else scattered with that seed.
class Order {
public:
    Order(uint64_t count, uint64_t salt) : count(count), first(order == 1 ? count - 1 : 0), step(order == 1 ? count - 1 : 1) {
        if (order < 2) return;
        uint64_t hash = (order * 0x2545f4914f6cdd1d + salt) * 0x9e3779b97f4a7c15;
        first = (hash >> 40) % count;
        for (step = (hash >> 16) % count; std::gcd(step, count) != 1;) step++;
    }
    Word operator[](uint64_t i) const { return (first + i * step) % count; }

private:
    uint64_t count, first, step;
};

static Item scheduler;

static std::string describe_request(Word request) {
    static const char* const names[] = {"has returned", "polls", "is at a shuffle", "is at a ballot", "is at a wave barrier"};
    return request < BARRIER ? names[request] : "is at the barrier of line " + std::to_string(request - BARRIER);
}

struct Wave {
    Exchange exchange;
    Item* items;
    Word size;
    Item* first;
    Word state;  // EXIT, PAUSE while it can run, or a barrier
    bool whole;  // every lane is in the chain

    // Chains up the lanes that can run: those that paused or, if `all`, every one.
    void link(const std::vector<Word>& lane_order, bool all) {
        Item** end = &first;
        for (Word lane : lane_order)
            if (lane < size && (all || exchange.request[lane] == PAUSE)) *end = &items[lane], end = &items[lane].next;
        *end = &scheduler;
        whole = all;
    }
};

// The fibers of one block, kept for later blocks and launches.
struct Block {
    Place place;
    Item items[MAX_THREADS];
    Wave waves[MAX_THREADS / 32];
    unsigned char* stacks = static_cast<unsigned char*>(
        mmap(nullptr, MAX_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0));
    std::string saved_shared;

    Block() {
        if (stacks == MAP_FAILED) die("cannot map stacks: %s", strerror(errno));
    }
    ~Block() { munmap(stacks, MAX_THREADS * STACK_BYTES); }
};

class Grid {
public:
    Grid(const Kernel& kernel, Word blocks, Word threads, Word shared_bytes, const unsigned char* arguments)
        : kernel(kernel), place{{0, 0, 0}, {threads, 1, 1}, {blocks, 1, 1}, arguments, 0}, threads(threads), width(lanes),
          wave_count((threads + width - 1) / width), shared_bytes(shared_bytes),
          canary_bytes(std::min<size_t>(SHARED_CANARY_BYTES, MAX_SHARED_BYTES - shared_bytes)) {
        Order lanes_in_order(width, blocks);
        for (Word i = 0; i < width; i++) lane_order.push_back(lanes_in_order[i]);
    }

    void run() {
        static auto& usual = immortal<Block>();
        const Word blocks = place.grid_size.x;
        const Order blocks_in_order(blocks, 0);
        prepare(usual);
        for (Word started = 0; started < blocks;) {
            start(usual, blocks_in_order[started++]);
            if (!run_slice(usual)) started = share_time(usual, blocks_in_order, started);
        }
    }

private:
    const Kernel& kernel;
    const Place place;
    const Word threads, width, wave_count, shared_bytes, canary_bytes;
    std::vector<Word> lane_order;

    // Runs `slow` to its end, beside later blocks: twice as many each time that none has ended. Returns how many are started.
    Word share_time(Block& slow, const Order& blocks_in_order, Word started) {
        std::deque<Block> others;
        std::vector<Block*> resident{&slow}, idle;
        save_shared(slow);
        for (size_t room = 1; !resident.empty();) {
            std::vector<Block*> unfinished;
            auto run_and_file = [&](Block* block) {
                if (run_slice(*block)) return idle.push_back(block);
                save_shared(*block);
                unfinished.push_back(block);
            };
            for (Block* block : resident) restore_shared(*block), run_and_file(block);
            if (unfinished.size() == resident.size()) {
                room = std::min(2 * room, MAX_RESIDENT_ITEMS / threads);
                while (unfinished.size() < room && started < place.grid_size.x) {
                    if (idle.empty()) idle.push_back(&others.emplace_back()), prepare(others.back());
                    Block* block = idle.back();
                    idle.pop_back();
                    start(*block, blocks_in_order[started++]);
                    run_and_file(block);
                }
            }
            resident = std::move(unfinished);
        }
        return started;
    }

    template <class Visit> void each_shared_span(Visit visit) const {
        const Shared& shared = *kernel.shared;
        visit(shared.begin, shared.dynamic + shared_bytes + canary_bytes - shared.begin);
        visit(shared.dynamic + MAX_SHARED_BYTES, shared.end - (shared.dynamic + MAX_SHARED_BYTES));
    }

    void save_shared(Block& block) const {
        block.saved_shared.clear();
        each_shared_span([&](unsigned char* begin, size_t bytes) { block.saved_shared.append((char*)begin, bytes); });
    }

    void restore_shared(const Block& block) const {
        size_t at = 0;
        each_shared_span([&](unsigned char* begin, size_t bytes) { at += block.saved_shared.copy((char*)begin, bytes, at); });
    }

    void prepare(Block& block) const {
        block.place = place;
        for (Word thread = 0; thread < threads; thread++)
            block.items[thread] = {nullptr, nullptr, nullptr, nullptr, &block.waves[thread / width].exchange, &block.place, thread, thread % width, 0};
        for (Word w = 0; w < wave_count; w++) {
            Wave& wave = block.waves[w];
            std::fill_n(wave.exchange.offered, MAX_LANES, POISON);
            wave.items = block.items + w * width;
            wave.size = std::min(width, threads - w * width);
            wave.link(lane_order, true);
        }
    }

    void start(Block& block, Word index) const {
        block.place.block.x = index;
        void* pc = reinterpret_cast<void*>(kernel.entry->start);
        // As after a call: 8 below a multiple of 16.
        unsigned char* top = block.stacks - 8;
        for (Item* item = block.items; item < block.items + threads; item++) item->pc = pc, item->sp = top += STACK_BYTES, item->polls = 0;
        for (Word w = 0; w < wave_count; w++) block.waves[w].state = PAUSE;
        each_shared_span(poison);
    }

    // Tells whether the block has ended.
    bool run_slice(Block& block) const {
        const Order waves_in_order(wave_count, block.place.block.x);
        for (int pauses = 0; pauses < PAUSES_IN_A_SLICE;) {
            bool paused = false;
            for (Word i = 0; i < wave_count; i++) {
                Wave& wave = block.waves[waves_in_order[i]];
                if (wave.state == PAUSE) wave.state = run_wave(block, wave);
                paused |= wave.state == PAUSE;
            }
            if (paused) pauses++;
            else if (meet(block) == EXIT) return true;
        }
        return false;
    }

    // All waves have stopped. Lets them through their barrier, if that is where they are.
    Word meet(Block& block) const {
        const Word state = block.waves[0].state;
        for (Word w = 1; w < wave_count; w++)
            if (block.waves[w].state != state) diverged(block, 0, w * width);
        if (state == EXIT) {
            if (!is_poisoned(kernel.shared->dynamic + shared_bytes, canary_bytes))
                die("`%s` wrote past its %u bytes of dynamic shared memory", kernel.name.c_str(), shared_bytes);
            return EXIT;
        }
        block.place.votes = 0;
        for (Wave* wave = block.waves; wave < block.waves + wave_count; wave++) {
            block.place.votes += std::accumulate(wave->exchange.offered, wave->exchange.offered + wave->size, 0u);
            wave->state = PAUSE;
        }
        return state;
    }

    Word run_wave(const Block& block, Wave& wave) const {
        Exchange& exchange = wave.exchange;
        for (;;) {
            jump(&scheduler, wave.first);
            const Word request = exchange.request[0];
            if (request == FALSE_ASSUMPTION || memcmp(exchange.request, exchange.request + 1, (wave.size - 1) * sizeof(Word)))
                return split(block, wave);
            if (!wave.whole) wave.link(lane_order, true);
            if (request == SHUFFLE) {
                memcpy(exchange.taken, exchange.offered, sizeof exchange.taken);
            } else if (request == BALLOT) {
                uint64_t ballot = 0;
                for (Word lane = 0; lane < wave.size; lane++) ballot |= uint64_t{exchange.offered[lane]} << lane;
                exchange.ballot = ballot;
            } else if (request != WAVE_BARRIER) {
                return request;
            }
        }
    }

    // The lanes want different things, which is right only while some of them poll.
    Word split(const Block& block, Wave& wave) const {
        const Word *begin = wave.exchange.request, *end = begin + wave.size, first = wave.items->thread;
        if (const Word* lane = std::find(begin, end, FALSE_ASSUMPTION); lane != end)
            die("`%s`: a __builtin_assume is false in thread %zu of block %u", kernel.name.c_str(), first + (lane - begin), block.place.block.x);
        if (std::find(begin, end, PAUSE) == end)
            diverged(block, first, first + (std::find_if(begin, end, [=](Word request) { return request != *begin; }) - begin));
        wave.link(lane_order, false);
        return PAUSE;
    }

    [[noreturn]] void diverged(const Block& block, Word one, Word other) const {
        auto doing = [&](Word thread) { return describe_request(block.waves[thread / width].exchange.request[thread % width]); };
        die("`%s` diverged in block %u: thread %u %s, but thread %u %s", kernel.name.c_str(), block.place.block.x, one,
            doing(one).c_str(), other, doing(other).c_str());
    }
};

void run_grid(const Kernel& kernel, Word blocks, Word threads, Word shared_bytes, const unsigned char* arguments) {
    OnDevice device(kernel.name.c_str());
    Grid(kernel, blocks, threads, shared_bytes, arguments).run();
}

}  // namespace sim
