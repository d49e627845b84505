// Code objects, which here are host libraries, and kernel launches.
#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include <filesystem>

#include "state.h"

namespace sim {

struct Module {
    void* library;
    int device;
    std::map<std::string, Kernel> kernels{};
};

static auto& modules = immortal<Table<hipModule_t, Module>>();

struct alignas(16) Arguments { unsigned char bytes[4096]; };

// HIP takes a pointer to each argument, or in `extra` the list 1, bytes, 2, &size, 3.
static std::string pack_arguments(const Kernel& kernel, void** pointers, void** extra) {
    std::string packed;
    for (Word i = 0; i < kernel.entry->argument_count; i++) {
        packed.resize((packed.size() + kernel.entry->alignments[i] - 1) & -kernel.entry->alignments[i]);
        if (pointers) packed.append(static_cast<const char*>(pointers[i]), kernel.entry->sizes[i]);
        else packed.resize(packed.size() + kernel.entry->sizes[i]);
    }
    if (packed.size() > sizeof(Arguments)) die("`%s` has %zu bytes of arguments", kernel.name.c_str(), packed.size());
    if (pointers || packed.empty()) return packed;
    if (!extra || extra[0] != (void*)1 || extra[2] != (void*)2 || extra[4] != (void*)3) die("`%s` got no well-formed arguments", kernel.name.c_str());
    size_t given = *static_cast<size_t*>(extra[3]);
    if (given < packed.size()) die("`%s` takes %zu bytes of arguments and got %zu", kernel.name.c_str(), packed.size(), given);
    return std::string(static_cast<const char*>(extra[1]), packed.size());
}

}  // namespace sim

extern "C" {

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
    SIM_CALL;
    SIM_TRY(sim::forbid_unsafe_call());
    auto header = static_cast<const Elf64_Ehdr*>(image);
    if (memcmp(image, ELFMAG, SELFMAG) || header->e_machine != EM_X86_64) return hipErrorInvalidImage;
    ssize_t bytes = header->e_shoff + header->e_shnum * header->e_shentsize;
    std::string path = std::filesystem::temp_directory_path() / "sim-module-XXXXXX";
    int file = mkstemp(path.data());
    if (file < 0 || write(file, image, bytes) != bytes) sim::die("cannot write %s: %s", path.c_str(), strerror(errno));
    close(file);
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    unlink(path.c_str());
    if (!library) return hipErrorInvalidImage;
    if (*static_cast<const int*>(dlsym(library, "sim_lanes")) != sim::lanes) {
        dlclose(library);
        return hipErrorNoBinaryForGpu;
    }
    *module = sim::modules.add(std::make_shared<sim::Module>(sim::Module{library, sim::current_device}));
    return hipSuccess;
}

// The library stays loaded, since queued work and graphs may still run it.
hipError_t hipModuleUnload(hipModule_t module) {
    SIM_RELEASE;
    sim::modules.remove(module);
    return outcome;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t handle, const char* name) {
    SIM_CALL;
    auto module = sim::modules.at(handle);
    auto entry = static_cast<const sim::Entry*>(dlsym(module->library, (std::string("sim_entry_") + name).c_str()));
    if (!entry) return hipErrorNotFound;
    auto shared = static_cast<const sim::Shared*>(dlsym(module->library, "sim_shared"));
    *function = reinterpret_cast<hipFunction_t>(&(module->kernels[name] = {name, entry, shared, module->device}));
    return hipSuccess;
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t, int threads, size_t) {
    SIM_CALL;
    *blocks = 2048 / threads;
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                                 unsigned block_y, unsigned block_z, unsigned shared_bytes, hipStream_t handle, void** pointers,
                                 void** extra) {
    SIM_CALL;
    const sim::Kernel& kernel = *reinterpret_cast<const sim::Kernel*>(function);
    auto stream = sim::stream_of(handle);
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1) sim::die("only one-dimensional launches are simulated");
    if (blocks == 0 || threads == 0 || shared_bytes > sim::MAX_SHARED_BYTES || (pointers && extra)) return hipErrorInvalidValue;
    if (uint64_t{blocks} * threads > UINT32_MAX) return hipErrorInvalidConfiguration;
    if (threads > kernel.entry->max_threads) return hipErrorLaunchFailure;
    if (kernel.device != stream->device || kernel.device != sim::current_device) return hipErrorInvalidDevice;
    sim::launches++;
    return sim::enqueue(stream, [=, packed = sim::pack_arguments(kernel, pointers, extra)] {
        sim::Arguments arguments;
        memcpy(arguments.bytes, packed.data(), packed.size());
        sim::run_grid(kernel, blocks, threads, shared_bytes, arguments.bytes);
    });
}

}  // extern "C"
