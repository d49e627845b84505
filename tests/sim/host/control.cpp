// The controls and counters that tests use, errors, and the device's description.
#include <cstdarg>
#include <utility>

#include "state.h"

namespace sim {

static std::map<std::string, Knob*>& knobs() {
    static auto& all = immortal<std::map<std::string, Knob*>>();
    return all;
}

Knob::Knob(const char* name, int64_t value) {
    std::string variable = std::string("SIM_") + name;
    for (char& letter : variable) letter = toupper(letter);
    const char* text = getenv(variable.c_str());
    char* rest = nullptr;
    store(text ? strtoll(text, &rest, 10) : value);
    if (text && *rest) die("%s must be a number, not `%s`", variable.c_str(), text);
    knobs()[name] = this;
}

void die(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    // Printing straight to stderr takes more stack than Rust leaves a signal handler.
    char text[512];
    vsnprintf(text, sizeof text, format, arguments);
    for (const char* part : {"simulated AMD device: ", (const char*)text, "\n"}) fputs(part, stderr);
    abort();
}

static std::atomic<const char*> failed_call;

bool must_fail(const char* caller) {
    if (++calls != fail_call) return false;
    failed_call = caller;
    return true;
}

static Knob& knob(const char* name) {
    auto found = knobs().find(name);
    if (found == knobs().end()) die("no control or counter is called `%s`", name);
    return *found->second;
}

static hipError_t check_device(int device) { return device >= 0 && device < devices ? hipSuccess : hipErrorInvalidDevice; }

}  // namespace sim

extern "C" {

int64_t sim_get(const char* name) { return sim::knob(name); }
void sim_set(const char* name, int64_t value) { sim::knob(name) = value; }
const char* sim_take_failed_call() { return sim::failed_call.exchange(nullptr); }

const char* hipGetErrorName(hipError_t error) {
    SIM_ERRORS(SIM_NAME)
    return "hipErrorUnknown";
}

const char* hipGetErrorString(hipError_t error) { return error == hipErrorOutOfMemory ? "out of memory" : hipGetErrorName(error); }

hipError_t hipGetLastError() { return std::exchange(sim::last_error, hipSuccess); }

hipError_t hipInit(unsigned flags) {
    SIM_CALL;
    return flags ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipRuntimeGetVersion(int* version) {
    SIM_CALL;
    *version = 60300000;
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int* count) {
    SIM_CALL;
    *count = sim::devices;
    return *count ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipSetDevice(int device) {
    SIM_CALL;
    SIM_TRY(sim::check_device(device));
    sim::current_device = device;
    return hipSuccess;
}

hipError_t hipGetDevice(int* device) {
    SIM_CALL;
    *device = sim::current_device;
    return hipSuccess;
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device) {
    SIM_CALL;
    *properties = {};
    sprintf(properties->name, "Simulated %s", sim::target());
    sprintf(properties->gcnArchName, "%s%s", sim::target(), sim::lanes == 64 ? ":sramecc+:xnack-" : "");
    properties->totalGlobalMem = sim::memory_limit;
    properties->sharedMemPerBlock = sim::MAX_SHARED_BYTES;
    properties->warpSize = sim::lanes;
    properties->multiProcessorCount = sim::processors;
    return sim::check_device(device);
}

}  // extern "C"
