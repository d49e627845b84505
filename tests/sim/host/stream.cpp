// Streams and events. Work runs as late as HIP allows, when something waits for it, so that a missing ordering shows.
#include <chrono>

#include "state.h"

namespace sim {

using Clock = std::chrono::steady_clock;

// A point in a stream: it is reached once `count` commands have run.
struct Mark {
    std::shared_ptr<Stream> stream;
    uint64_t count;
};

struct Event {
    int device;
    Mark mark{};
    bool captured = false;
    std::shared_ptr<Clock::time_point> time{};
};

static auto& events = immortal<Table<hipEvent_t, Event>>();
static auto& null_streams = immortal<std::map<int, std::shared_ptr<Stream>>>();

static std::shared_ptr<Stream> null_stream(int device) {
    auto& stream = null_streams[device];
    if (!stream) stream = std::make_shared<Stream>(Stream{device, false});
    return stream;
}

std::shared_ptr<Stream> stream_of(hipStream_t handle, const char* caller) {
    if (handle == hipStreamPerThread) {
        static thread_local std::map<int, hipStream_t> own;
        hipStream_t& made = own[current_device];
        if (!made) made = streams.add(std::make_shared<Stream>(Stream{current_device, true}));
        handle = made;
    }
    return handle ? streams.at(handle, caller) : null_stream(current_device);
}

static void run_until(Stream& stream, uint64_t count) {
    for (; stream.done < count; stream.done++) {
        stream.queue.front()();
        stream.queue.pop_front();
    }
}

static Mark end_of(const std::shared_ptr<Stream>& stream) { return {stream, stream->done + stream->queue.size()}; }
static bool reached(const Mark& mark) { return !mark.stream || mark.stream->done >= mark.count; }

static void reach(const Mark& mark) {
    if (!reached(mark)) run_until(*mark.stream, mark.count);
}

void finish(Stream& stream) { run_until(stream, stream.done + stream.queue.size()); }

// Newest stream first: the opposite of the order in which a program most likely filled them.
void finish_all() {
    for (auto entry = streams.live.rbegin(); entry != streams.live.rend(); ++entry) finish(*entry->second);
    for (auto& entry : null_streams) finish(*entry.second);
}

static void order_after(Stream& stream, Mark mark) {
    if (!reached(mark)) stream.queue.push_back([=] { reach(mark); });
}

hipError_t enqueue(const std::shared_ptr<Stream>& stream, Command command) {
    if (stream->capture) {
        if (stream->capture->invalidated) return hipErrorStreamCaptureInvalidated;
        stream->capture->commands.push_back(std::move(command));
        return hipSuccess;
    }
    if (stream->blocking) order_after(*stream, end_of(null_stream(stream->device)));
    if (stream == null_stream(stream->device)) {
        SIM_TRY(forbid_null_stream(stream->device));
        for (auto& [handle, other] : streams.live)
            if (other->blocking && other->device == stream->device) order_after(*stream, end_of(other));
    }
    stream->queue.push_back(std::move(command));
    while (stream->queue.size() > (size_t)delay) run_until(*stream, stream->done + 1);
    return hipSuccess;
}

// A query that finds work pending lets it run, so that a loop of queries ends.
static hipError_t query(const Mark& mark) {
    if (reached(mark)) return hipSuccess;
    reach(mark);
    return hipErrorNotReady;
}

}  // namespace sim

extern "C" {

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
    SIM_CALL;
    if (flags > 1) return hipErrorInvalidValue;
    *stream = sim::streams.add(std::make_shared<sim::Stream>(sim::Stream{sim::current_device, flags == 0}));
    return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, 0); }

hipError_t hipStreamDestroy(hipStream_t stream) {
    SIM_RELEASE;
    sim::finish(*sim::streams.at(stream));
    sim::streams.remove(stream);
    return outcome;
}

hipError_t hipStreamSynchronize(hipStream_t handle) {
    SIM_CALL;
    auto stream = sim::stream_of(handle);
    SIM_TRY(sim::forbid_capture(*stream));
    SIM_TRY(sim::forbid_unsafe_call());
    SIM_TRY(sim::enqueue(stream, [] {}));
    sim::waits++;
    sim::finish(*stream);
    return hipSuccess;
}

hipError_t hipStreamQuery(hipStream_t handle) {
    SIM_CALL;
    auto stream = sim::stream_of(handle);
    SIM_TRY(sim::forbid_capture(*stream));
    SIM_TRY(sim::forbid_unsafe_call());
    return sim::query(sim::end_of(stream));
}

hipError_t hipDeviceSynchronize() {
    SIM_CALL;
    if (sim::forbid_any_capture()) return sim::remember(hipErrorStreamCaptureUnsupported);
    sim::waits++;
    sim::finish_all();
    return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) {
    SIM_CALL;
    *event = sim::events.add(std::make_shared<sim::Event>(sim::Event{sim::current_device}));
    return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, 0); }

hipError_t hipEventDestroy(hipEvent_t event) {
    SIM_RELEASE;
    sim::events.remove(event);
    return outcome;
}

hipError_t hipEventRecord(hipEvent_t event_handle, hipStream_t stream_handle) {
    SIM_CALL;
    auto event = sim::events.at(event_handle);
    auto stream = sim::stream_of(stream_handle);
    if (event->device != stream->device) return hipErrorInvalidHandle;
    auto time = std::make_shared<sim::Clock::time_point>();
    SIM_TRY(sim::enqueue(stream, [=] { *time = sim::Clock::now(); }));
    *event = {event->device, sim::end_of(stream), stream->capture != nullptr, time};
    return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t event_handle, unsigned flags) {
    SIM_CALL;
    auto event = sim::events.at(event_handle);
    auto stream = sim::stream_of(stream_handle);
    if (flags) return hipErrorInvalidValue;
    if (event->captured) sim::die("a capture that spreads over several streams is not simulated");
    if (sim::forbid_capture(*stream)) return hipErrorStreamCaptureIsolation;
    sim::order_after(*stream, event->mark);
    return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t handle) {
    SIM_CALL;
    auto event = sim::events.at(handle);
    if (event->captured) return hipErrorCapturedEvent;
    SIM_TRY(sim::forbid_unsafe_call());
    sim::waits++;
    sim::reach(event->mark);
    return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t handle) {
    SIM_CALL;
    auto event = sim::events.at(handle);
    if (event->captured) return hipErrorCapturedEvent;
    SIM_TRY(sim::forbid_unsafe_call());
    return sim::query(event->mark);
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start_handle, hipEvent_t stop_handle) {
    SIM_CALL;
    auto start = sim::events.at(start_handle), stop = sim::events.at(stop_handle);
    if (!start->time || !stop->time) return hipErrorInvalidHandle;
    if (!sim::reached(start->mark) || !sim::reached(stop->mark)) return hipErrorNotReady;
    *milliseconds = std::chrono::duration<float, std::milli>(*stop->time - *start->time).count();
    return hipSuccess;
}

}  // extern "C"
