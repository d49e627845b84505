// The types and constants of HIP, hiprtc and comgr that the simulator uses.
//
// With SIM_REAL_HEADERS they come from ROCm 6's headers instead. The compiler then holds each constant below, and each
// function that the simulator defines, against AMD's declaration.
#pragma once
#include <cstddef>

#ifdef SIM_REAL_HEADERS
#include <amd_comgr/amd_comgr.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#define SIM_CONSTANT(name, value) static_assert(name == value);
#define SIM_ENUM(Name, CONSTANTS) CONSTANTS(SIM_CONSTANT)
#else
#define SIM_CONSTANT(name, value) name = value,
#define SIM_ENUM(Name, CONSTANTS) enum Name : int { CONSTANTS(SIM_CONSTANT) };
using hipDeviceptr_t = void*;
using hipStream_t = struct ihipStream_t*;
using hipEvent_t = struct ihipEvent_t*;
using hipModule_t = struct ihipModule_t*;
using hipFunction_t = struct ihipModuleSymbol_t*;
using hipGraph_t = struct ihipGraph*;
using hipGraphNode_t = struct hipGraphNode*;
using hipGraphExec_t = struct hipGraphExec*;
struct dim3 { unsigned x, y, z; };
struct hipKernelNodeParams {
    dim3 blockDim;
    void** extra;
    void* func;
    dim3 gridDim;
    void** kernelParams;
    unsigned sharedMemBytes;
};
#define hipStreamPerThread ((hipStream_t)2)
using hiprtcProgram = struct _hiprtcProgram*;
#endif

#ifndef SIM_REAL_HEADERS
struct hipDeviceProp_tR0600 {
    char name[256], unused_1[32];
    size_t totalGlobalMem, sharedMemPerBlock;
    int unused_2, warpSize, unused_3[19], multiProcessorCount;
    char unused_4[768], gcnArchName[256], unused_5[56];
};
#endif
static_assert(sizeof(hipDeviceProp_tR0600) == 1472 && offsetof(hipDeviceProp_tR0600, totalGlobalMem) == 288 &&
              offsetof(hipDeviceProp_tR0600, sharedMemPerBlock) == 296 && offsetof(hipDeviceProp_tR0600, warpSize) == 308 &&
              offsetof(hipDeviceProp_tR0600, multiProcessorCount) == 388 && offsetof(hipDeviceProp_tR0600, gcnArchName) == 1160);

#define SIM_NAME(name, value) \
    if (error == name) return #name;

#define SIM_ERRORS(X)                                                                                           \
    X(hipSuccess, 0) X(hipErrorInvalidValue, 1) X(hipErrorOutOfMemory, 2) X(hipErrorInvalidConfiguration, 9)    \
    X(hipErrorNoDevice, 100) X(hipErrorInvalidDevice, 101) X(hipErrorInvalidImage, 200)                         \
    X(hipErrorNoBinaryForGpu, 209) X(hipErrorInvalidHandle, 400) X(hipErrorIllegalState, 401)                   \
    X(hipErrorNotFound, 500) X(hipErrorNotReady, 600) X(hipErrorLaunchFailure, 719) X(hipErrorNotSupported, 801) \
    X(hipErrorStreamCaptureUnsupported, 900) X(hipErrorStreamCaptureInvalidated, 901)                           \
    X(hipErrorStreamCaptureIsolation, 905) X(hipErrorStreamCaptureImplicit, 906) X(hipErrorCapturedEvent, 907)  \
    X(hipErrorStreamCaptureWrongThread, 908) X(hipErrorUnknown, 999)
SIM_ENUM(hipError_t, SIM_ERRORS)

#define SIM_COPY_KINDS(X)                                                                 \
    X(hipMemcpyHostToHost, 0) X(hipMemcpyHostToDevice, 1) X(hipMemcpyDeviceToHost, 2)     \
    X(hipMemcpyDeviceToDevice, 3) X(hipMemcpyDefault, 4)
SIM_ENUM(hipMemcpyKind, SIM_COPY_KINDS)

#define SIM_CAPTURE_MODES(X) \
    X(hipStreamCaptureModeGlobal, 0) X(hipStreamCaptureModeThreadLocal, 1) X(hipStreamCaptureModeRelaxed, 2)
SIM_ENUM(hipStreamCaptureMode, SIM_CAPTURE_MODES)

#define SIM_CAPTURE_STATES(X) \
    X(hipStreamCaptureStatusNone, 0) X(hipStreamCaptureStatusActive, 1) X(hipStreamCaptureStatusInvalidated, 2)
SIM_ENUM(hipStreamCaptureStatus, SIM_CAPTURE_STATES)

#define SIM_COMPILER_RESULTS(X)                                                               \
    X(HIPRTC_SUCCESS, 0) X(HIPRTC_ERROR_INVALID_OPTION, 5) X(HIPRTC_ERROR_COMPILATION, 6)     \
    X(HIPRTC_ERROR_INTERNAL_ERROR, 11)
SIM_ENUM(hiprtcResult, SIM_COMPILER_RESULTS)

#define SIM_COMGR_RESULTS(X) X(AMD_COMGR_STATUS_SUCCESS, 0) X(AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT, 2)
SIM_ENUM(amd_comgr_status_t, SIM_COMGR_RESULTS)
