// Turns a signal in device work into a message that names the kernel and the address.
#include <signal.h>

#include "state.h"

namespace sim {

static std::atomic<const char*> running{nullptr};
static std::atomic<std::thread::id> running_thread;
static struct sigaction earlier_actions[NSIG];

static void on_signal(int signal, siginfo_t* info, void*) {
    if (!running || running_thread != std::this_thread::get_id()) {
        // The instruction runs again, and faults into the host program's own handler.
        sigaction(signal, &earlier_actions[signal], nullptr);
        return;
    }
    if (signal == SIGFPE) die("`%s` divided an integer by zero, or MIN by -1", running.load());
    die("`%s` touched %p, %s", running.load(), info->si_addr, describe_address(info->si_addr).c_str());
}

OnDevice::OnDevice(const char* what) {
    static std::once_flag installed;
    std::call_once(installed, [] {
        struct sigaction action = {};
        action.sa_sigaction = on_signal;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK;
        for (int signal : {SIGSEGV, SIGBUS, SIGFPE}) sigaction(signal, &action, &earlier_actions[signal]);
    });
    running_thread = std::this_thread::get_id();
    running = what;
}

OnDevice::~OnDevice() { running = nullptr; }

}  // namespace sim
