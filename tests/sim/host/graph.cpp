// Stream capture, the calls that it forbids, and graphs.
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

// As from ROCm 6.2 on: whatever the capture's mode, thread and stream.
hipError_t forbid_any_capture() {
    return invalidate_captures([](const Stream&) { return true; }) ? hipErrorStreamCaptureImplicit : hipSuccess;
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
    sim::captures++;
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

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
    SIM_CALL;
    if (flags) return hipErrorInvalidValue;
    *graph = sim::graphs.add(std::make_shared<sim::Commands>());
    return hipSuccess;
}

// A node's handle is its position in the graph, counted from 1.
hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t after_count,
                                 const hipKernelNodeParams* launch) {
    SIM_CALL;
    auto commands = sim::graphs.at(graph);
    bool follows_last = after_count == 1 && reinterpret_cast<size_t>(after[0]) == commands->size();
    if (commands->empty() ? after_count != 0 : !follows_last) sim::die("only graphs whose nodes form one chain are simulated");
    sim::Command command;
    SIM_TRY(sim::prepare_launch(&command, sim::current_device, *launch));
    commands->push_back(std::move(command));
    *node = reinterpret_cast<hipGraphNode_t>(commands->size());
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
