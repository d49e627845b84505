/* Memory, streams and graphs as the caller makes them, with no help from the library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(CLIENT_HIP)
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#define INSTANTIATE(ready, graph) hipGraphInstantiate(ready, graph, NULL, NULL, 0)
#elif defined(CLIENT_CUDA)
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#define INSTANTIATE(ready, graph) cudaGraphInstantiate(ready, graph, 0)
#endif

#include "client.h"

#ifdef GPU

static void must(int error, const char* call) {
    if (error != 0) {
        printf("%s: %s failed with error %d\n", subject, call, error);
        exit(1);
    }
}
#define MUST(call) must(call, #call)

void* device_alloc(size_t bytes) {
    void* memory;
    MUST(GPU(Malloc)(&memory, bytes));
    return memory;
}

void device_free(void* memory) { MUST(GPU(Free)(memory)); }

void device_write(void* to, const void* from, size_t bytes) {
    MUST(GPU(Memcpy)(to, from, bytes, GPU(MemcpyHostToDevice)));
}

/* Waits for the handle's stream alone, so that work left on any other would show. */
void device_read(void* to, const void* from, size_t bytes) {
    hipStream_t stream;
    OK(rocsparse_get_stream(handle, &stream));
    MUST(GPU(StreamSynchronize)((GPU(Stream_t))stream));
    MUST(GPU(Memcpy)(to, from, bytes, GPU(MemcpyDeviceToHost)));
}

hipStream_t stream_create(void) {
    GPU(Stream_t) stream;
    MUST(GPU(StreamCreate)(&stream));
    return (hipStream_t)stream;
}

void stream_destroy(hipStream_t stream) { MUST(GPU(StreamDestroy)((GPU(Stream_t))stream)); }

/* Global is the strictest mode: an allocation or a wait anywhere in the process spoils it. */
void capture_begin(hipStream_t stream) {
    MUST(GPU(StreamBeginCapture)((GPU(Stream_t))stream, GPU(StreamCaptureModeGlobal)));
}

void* capture_end(hipStream_t stream) {
    GPU(Graph_t) graph;
    GPU(GraphExec_t) ready;
    MUST(GPU(StreamEndCapture)((GPU(Stream_t))stream, &graph));
    MUST(INSTANTIATE(&ready, graph));
    MUST(GPU(GraphDestroy)(graph));
    return ready;
}

void graph_launch(void* graph, hipStream_t stream) {
    MUST(GPU(GraphLaunch)(graph, (GPU(Stream_t))stream));
}

void graph_destroy(void* graph) { MUST(GPU(GraphExecDestroy)(graph)); }

#else

void* device_alloc(size_t bytes) { return malloc(bytes); }
void device_free(void* memory) { free(memory); }
void device_write(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
void device_read(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }

/* The CPU has no streams: the library keeps whatever it is given and never looks behind it. */
hipStream_t stream_create(void) { return malloc(1); }
void stream_destroy(hipStream_t stream) { free(stream); }

#endif
