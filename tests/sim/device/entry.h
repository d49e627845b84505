// A kernel library's side of fiber.h: how a work-item starts, waits and ends.
#pragma once
#include "fiber.h"

#define SIM_PUBLIC extern "C" __attribute__((visibility("default")))
#define SIM_EXPORT(name, bound) SIM_PUBLIC const ::sim::Entry sim_entry_##name = ::sim::Start<name>::entry(bound);

extern "C" __attribute__((visibility("hidden"))) unsigned char __bss_start[], _end[];
alignas(256) static unsigned char sim_dynamic_shared[sim::MAX_SHARED_BYTES];
SIM_PUBLIC const sim::Shared sim_shared = {__bss_start, _end, sim_dynamic_shared};

namespace sim {

__attribute__((section(".data"))) static Item* current;

// Waits until the scheduler has served the request.
__attribute__((always_inline)) inline Item* ask(Word request, Word offer) {
    Item* self = current;
    self->wave->request[self->lane] = request;
    self->wave->offered[self->lane] = offer;
    return current = jump(self, self->next);
}

template <class T> inline const T& next_argument(const unsigned char*& cursor) {
    const T* argument = (const T*)(((Size)cursor + alignof(T) - 1) & -alignof(T));
    cursor = (const unsigned char*)(argument + 1);
    return *argument;
}

template <auto kernel> struct Start;
template <class... Argument, void (*kernel)(Argument...)> struct Start<kernel> {
    static constexpr Size sizes[] = {sizeof(Argument)..., 0}, alignments[] = {alignof(Argument)..., 0};

    // A constructor, because only braces evaluate arguments from left to right.
    Start(const Argument&... arguments) { kernel(arguments...); }

    static void start(Item*, Item* self) {
        current = self;
        const unsigned char* cursor = self->place->arguments;
        Start{next_argument<Argument>(cursor)...};
        ask(EXIT, 0);
        __builtin_unreachable();
    }

    static constexpr Entry entry(Word bound = MAX_THREADS) { return {start, bound, sizeof...(Argument), sizes, alignments}; }
};

}  // namespace sim
