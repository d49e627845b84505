// hiprtc, by way of the `compile` script, and comgr's list of targets.
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "state.h"

struct _hiprtcProgram { std::string source, log, code; };

namespace sim {

constexpr char ISA_PREFIX[] = "amdgcn-amd-amdhsa--";
constexpr const char* ISAS[] = {"amdgcn-amd-amdhsa--gfx90a", "amdgcn-amd-amdhsa--gfx942", "amdgcn-amd-amdhsa--gfx1100", "amdgcn-amd-amdhsa--gfx1201"};

static bool starts_with(const std::string& text, const char* prefix) { return text.rfind(prefix, 0) == 0; }

static std::string read_file(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

// Adds what the host's compiler needs for one of hiprtc's options. False if the option is not known.
static bool translate(const std::string& option, std::vector<std::string>& flags) {
    if (starts_with(option, "--offload-arch=") || starts_with(option, "--gpu-architecture=")) {
        std::string name = option.substr(option.find('=') + 1);
        name = name.substr(0, name.find(':'));
        if (std::find(std::begin(ISAS), std::end(ISAS), ISA_PREFIX + name) == std::end(ISAS))
            die("hiprtc got the unknown target `%s`, on which the real one crashes", name.c_str());
        if (starts_with(name, "gfx9")) flags.push_back("-D__GFX9__");
        return true;
    }
    if (starts_with(option, "-mcode-object-version=")) {
        flags.push_back("-DSIM_CODE_OBJECT_VERSION=" + option.substr(option.find('=') + 1));
        return true;
    }
    if (starts_with(option, "-D") || starts_with(option, "-std=") || starts_with(option, "-ffp-contract=")) {
        flags.push_back(option);
        return true;
    }
    // The host rounds correctly and keeps subnormals anyway.
    return starts_with(option, "-O") || starts_with(option, "-W") || option == "-w" || option == "-fno-fast-math" ||
           option == "-fhip-fp32-correctly-rounded-divide-sqrt" || option == "-fno-gpu-flush-denormals-to-zero";
}

static bool run_script(const std::string& folder, const std::vector<std::string>& flags) {
    Dl_info library;
    dladdr(ISAS, &library);
    std::string script = std::filesystem::canonical(library.dli_fname).parent_path().parent_path() / "compile", log = folder + "/log";
    std::vector<const char*> command{script.c_str(), folder.c_str()};
    for (const std::string& flag : flags) command.push_back(flag.c_str());
    command.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int status = posix_spawn(&child, command[0], &actions, nullptr, const_cast<char**>(command.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status) die("cannot run %s: %s", command[0], strerror(status));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return status == 0;
}

}  // namespace sim

#define SIM_COMPILER_CALL \
    if (sim::must_fail()) return HIPRTC_ERROR_INTERNAL_ERROR

extern "C" {

const char* hiprtcGetErrorString(hiprtcResult error) {
    SIM_COMPILER_RESULTS(SIM_NAME)
    return "an unknown hiprtc error";
}

hiprtcResult hiprtcVersion(int* major, int* minor) {
    SIM_COMPILER_CALL;
    *major = 9, *minor = 0;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char*, int header_count, const char**, const char**) {
    SIM_COMPILER_CALL;
    if (header_count) sim::die("headers for hiprtc are not simulated");
    *program = new _hiprtcProgram{source, "", ""};
    sim::live_handles++;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
    delete *program;
    sim::live_handles--;
    SIM_COMPILER_CALL;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char** options) {
    SIM_COMPILER_CALL;
    std::vector<std::string> flags;
    for (int i = 0; i < option_count; i++) {
        if (sim::translate(options[i], flags)) continue;
        program->log = std::string("the option ") + options[i] + " is not simulated";
        return HIPRTC_ERROR_INVALID_OPTION;
    }
    sim::compilations++;
    std::string folder = std::filesystem::temp_directory_path() / "sim-compile-XXXXXX";
    if (!mkdtemp(folder.data())) sim::die("cannot make %s: %s", folder.c_str(), strerror(errno));
    std::ofstream(folder + "/source.hip") << program->source;
    bool compiled = sim::run_script(folder, flags);
    program->log = sim::read_file(folder + "/log");
    program->code = sim::read_file(folder + "/code.so");
    std::filesystem::remove_all(folder);
    return compiled ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
}

// As in ROCm, neither the log's size nor its copy includes a final zero.
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
    SIM_COMPILER_CALL;
    *bytes = program->log.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
    SIM_COMPILER_CALL;
    program->log.copy(log, program->log.size());
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
    SIM_COMPILER_CALL;
    *bytes = program->code.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
    SIM_COMPILER_CALL;
    program->code.copy(code, program->code.size());
    return HIPRTC_SUCCESS;
}

void amd_comgr_get_version(size_t* major, size_t* minor) { *major = 2, *minor = 8; }

amd_comgr_status_t amd_comgr_get_isa_count(size_t* count) {
    *count = std::size(sim::ISAS);
    return AMD_COMGR_STATUS_SUCCESS;
}

amd_comgr_status_t amd_comgr_get_isa_name(size_t index, const char** name) {
    if (index >= std::size(sim::ISAS)) return AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT;
    *name = sim::ISAS[index];
    return AMD_COMGR_STATUS_SUCCESS;
}

}  // extern "C"
