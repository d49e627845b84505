// What the parts of the simulated HIP runtime share.
#pragma once
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "../device/fiber.h"
#include "api.h"

namespace sim {

// ---- control.cpp ----

// A control or a counter. Tests reach it by its name, and SIM_<NAME> in the environment gives its first value.
struct Knob : std::atomic<int64_t> {
    Knob(const char* name, int64_t value);
    using std::atomic<int64_t>::operator=;
};

inline Knob lanes{"lanes", 64}, devices{"devices", 1}, processors{"processors", 4};
inline Knob order{"order", 2}, delay{"delay", 256}, memory_limit{"memory_limit", int64_t{8} << 30}, fail_call{"fail_call", 0};
inline Knob calls{"calls", 0}, launches{"launches", 0}, waits{"waits", 0}, compilations{"compilations", 0};
inline Knob allocations{"allocations", 0}, live_allocations{"live_allocations", 0}, live_bytes{"live_bytes", 0};
inline Knob live_handles{"live_handles", 0}, graph_launches{"graph_launches", 0}, captures{"captures", 0};

// Ends the process over a bug in the program under test. An error code could be ignored.
[[noreturn]] __attribute__((format(printf, 1, 2))) void die(const char* format, ...);

// Counts a call, and tells whether it is the one that must fail.
bool must_fail(const char* caller = __builtin_FUNCTION());

// Queued work runs on whichever thread waits for it, under this lock.
inline std::mutex lock;
inline thread_local int current_device = 0;

// As in ROCm 7, a failure stays the thread's last error until hipGetLastError reads it.
inline thread_local hipError_t last_error = hipSuccess;
inline hipError_t remember(hipError_t error) {
    if (error) last_error = error;
    return error;
}

#define SIM_CALL                              \
    std::lock_guard<std::mutex> held(sim::lock); \
    if (sim::must_fail()) return sim::remember(hipErrorUnknown)

// A release does its work even when it reports a failure: no caller could avoid that leak.
#define SIM_RELEASE                           \
    std::lock_guard<std::mutex> held(sim::lock); \
    const hipError_t outcome = sim::must_fail() ? sim::remember(hipErrorUnknown) : hipSuccess

#define SIM_TRY(call) \
    if (hipError_t error = (call)) return sim::remember(error)

// Objects by handle. No handle is given out twice, so that a stale one is always caught.
template <class Handle, class Object> struct Table {
    std::map<Handle, std::shared_ptr<Object>> live;

    Handle add(std::shared_ptr<Object> object) {
        Handle handle = reinterpret_cast<Handle>(++issued * 0x1000);
        live[handle] = std::move(object);
        live_handles++;
        return handle;
    }
    std::shared_ptr<Object> at(Handle handle, const char* caller = __builtin_FUNCTION()) const {
        auto found = live.find(handle);
        if (found == live.end()) die("%s got the handle %p, which is destroyed or was never made", caller, (void*)handle);
        return found->second;
    }
    void remove(Handle handle, const char* caller = __builtin_FUNCTION()) {
        at(handle, caller);
        live.erase(handle);
        live_handles--;
    }

private:
    uintptr_t issued = 0;
};

// For globals that other threads may still use while the process exits.
template <class T> T& immortal() { return *new T; }

// ---- stream.cpp and graph.cpp ----

using Command = std::function<void()>;
using Commands = std::vector<Command>;

struct Capture {
    hipStreamCaptureMode mode;
    std::thread::id thread;
    bool invalidated;
    Commands commands;
};

struct Stream {
    int device;
    bool blocking;  // ordered against the null stream
    std::deque<Command> queue{};
    uint64_t done = 0;
    std::unique_ptr<Capture> capture{};
};

inline auto& streams = immortal<Table<hipStream_t, Stream>>();

std::shared_ptr<Stream> stream_of(hipStream_t handle, const char* caller = __builtin_FUNCTION());
hipError_t enqueue(const std::shared_ptr<Stream>& stream, Command command);
void finish(Stream& stream);
void finish_all();

// Each refuses, and invalidates the captures that are in the way.
hipError_t forbid_capture(Stream& stream);
hipError_t forbid_unsafe_call();
hipError_t forbid_null_stream(int device);
hipError_t forbid_any_capture();

// ---- memory.cpp ----

// A NaN as f32 and as f64, and a large number as any integer.
constexpr uint32_t POISON = 0x7ff7a5a5;
void poison(unsigned char* begin, size_t bytes);
bool is_poisoned(const unsigned char* begin, size_t bytes);
std::string describe_address(const void* address);

// ---- grid.cpp ----

struct Kernel {
    std::string name;
    const Entry* entry;
    const Shared* shared;
    int device;
};

void run_grid(const Kernel& kernel, Word blocks, Word threads, Word shared_bytes, const unsigned char* arguments);

// ---- module.cpp ----

// Checks a launch, copies its arguments, and gives the command that runs it.
hipError_t prepare_launch(Command* command, int device, const hipKernelNodeParams& launch);

// ---- crash.cpp ----

// While one lives, a bad access on this thread is reported as the device's.
struct OnDevice {
    explicit OnDevice(const char* what);
    ~OnDevice();
};

inline const char* target() { return lanes == 64 ? "gfx942" : "gfx1100"; }

}  // namespace sim
