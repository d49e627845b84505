// Code objects, which here are host libraries, and kernel launches.
#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include <filesystem>

#include "state.h"

namespace sim {

// The runtime is as old as ROCm 6.0 in this, while the compiler by default makes version 6, as newer ones do.
constexpr int NEWEST_CODE_OBJECT = 5;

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

hipError_t prepare_launch(Command* command, int device, const hipKernelNodeParams& launch) {
    const Kernel& kernel = *static_cast<const Kernel*>(launch.func);
    const dim3 grid = launch.gridDim, block = launch.blockDim;
    const unsigned shared_bytes = launch.sharedMemBytes;
    if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1) die("only one-dimensional launches are simulated");
    if (grid.x == 0 || block.x == 0 || shared_bytes > MAX_SHARED_BYTES || (launch.kernelParams && launch.extra)) return hipErrorInvalidValue;
    if (uint64_t{grid.x} * block.x > UINT32_MAX) return hipErrorInvalidConfiguration;
    if (block.x > kernel.entry->max_threads) return hipErrorLaunchFailure;
    if (kernel.device != device || kernel.device != current_device) return hipErrorInvalidDevice;
    *command = [=, packed = pack_arguments(kernel, launch.kernelParams, launch.extra)] {
        Arguments arguments;
        memcpy(arguments.bytes, packed.data(), packed.size());
        run_grid(kernel, grid.x, block.x, shared_bytes, arguments.bytes);
    };
    return hipSuccess;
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
    if (*static_cast<const int*>(dlsym(library, "sim_code_object_version")) > sim::NEWEST_CODE_OBJECT) {
        dlclose(library);
        return hipErrorInvalidImage;
    }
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
    auto stream = sim::stream_of(handle);
    const hipKernelNodeParams launch{{threads, block_y, block_z}, extra, function, {blocks, grid_y, grid_z}, pointers, shared_bytes};
    sim::Command command;
    SIM_TRY(sim::prepare_launch(&command, stream->device, launch));
    sim::launches++;
    return sim::enqueue(stream, std::move(command));
}

}  // extern "C"
