// Stream capture, the calls that it forbids, and the graphs that it makes.
#include "state.h"

namespace sim {

static auto& graphs = immortal<Table<hipGraph_t, Commands>>();
static auto& executables = immortal<Table<hipGraphExec_t, Commands>>();
static thread_local hipStreamCaptureMode thread_mode = hipStreamCaptureModeGlobal;

hipError_t forbid_capture(Stream& stream) {
    if (!stream.capture) return hipSuccess;
    stream.capture->invalidated = true;
    return hipErrorStreamCaptureUnsupported;
}

template <class Predicate> static bool invalidate_captures(Predicate in_the_way) {
    bool any = false;
    for (auto& [handle, stream] : streams.live)
        if (stream->capture && in_the_way(*stream)) any = stream->capture->invalidated = true;
    return any;
}

hipError_t forbid_unsafe_call() {
    if (thread_mode == hipStreamCaptureModeRelaxed) return hipSuccess;
    bool forbidden = invalidate_captures([](const Stream& stream) {
        if (stream.capture->thread == std::this_thread::get_id()) return stream.capture->mode != hipStreamCaptureModeRelaxed;
        return thread_mode == hipStreamCaptureModeGlobal && stream.capture->mode == hipStreamCaptureModeGlobal;
    });
    return forbidden ? hipErrorStreamCaptureUnsupported : hipSuccess;
}

hipError_t forbid_null_stream(int device) {
    bool forbidden = invalidate_captures([=](const Stream& stream) { return stream.blocking && stream.device == device; });
    return forbidden ? hipErrorStreamCaptureImplicit : hipSuccess;
}

}  // namespace sim

extern "C" {

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
    SIM_CALL;
    std::swap(*mode, sim::thread_mode);
    return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
    SIM_CALL;
    if (!handle) return hipErrorStreamCaptureUnsupported;
    auto stream = sim::stream_of(handle);
    if (stream->capture) return hipErrorIllegalState;
    stream->capture.reset(new sim::Capture{mode, std::this_thread::get_id(), false, {}});
    return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t handle, hipStreamCaptureStatus* status) {
    SIM_CALL;
    auto& capture = sim::stream_of(handle)->capture;
    *status = !capture ? hipStreamCaptureStatusNone : capture->invalidated ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
    return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
    SIM_RELEASE;
    auto stream = sim::stream_of(handle);
    *graph = nullptr;
    if (!stream->capture) return hipErrorIllegalState;
    if (stream->capture->mode != hipStreamCaptureModeRelaxed && stream->capture->thread != std::this_thread::get_id())
        return hipErrorStreamCaptureWrongThread;
    auto capture = std::move(stream->capture);
    SIM_TRY(outcome);
    if (capture->invalidated) return hipErrorStreamCaptureInvalidated;
    *graph = sim::graphs.add(std::make_shared<sim::Commands>(std::move(capture->commands)));
    return hipSuccess;
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t*, char*, size_t) {
    SIM_CALL;
    *executable = sim::executables.add(sim::graphs.at(graph));
    return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) {
    return flags ? hipErrorInvalidValue : hipGraphInstantiate(executable, graph, nullptr, nullptr, 0);
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    SIM_CALL;
    sim::graph_launches++;
    return sim::enqueue(sim::stream_of(stream), [commands = sim::executables.at(executable)] {
        for (const sim::Command& command : *commands) command();
    });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    SIM_RELEASE;
    sim::graphs.remove(graph);
    return outcome;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    SIM_RELEASE;
    sim::executables.remove(executable);
    return outcome;
}

}  // extern "C"
