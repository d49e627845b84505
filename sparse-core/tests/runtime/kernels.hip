struct Array { i32* data; u64 len; };
struct Params { Array a, b, c; i64 by; };

#define ENTRY(name) extern "C" __global__ void name(Context context, Params p)
#define EACH(i, n) for (u64 i = (u64)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += (u64)gridDim.x * blockDim.x)

ENTRY(gather) {
    if (context.status->faulted) return;
    EACH(i, p.b.len) {
        u64 at = (u64)(i64)p.b.data[i];
        if (at >= p.a.len) return sk::raise(context, 0, at, p.a.len);
        p.c.data[i] = p.a.data[at];
    }
}

ENTRY(add) {
    if (context.status->faulted) return;
    EACH(i, p.a.len) p.a.data[i] += (i32)p.by;
}

ENTRY(parts) {
    if (context.status->faulted) return;
    i32 sum = 0;
    EACH(i, p.a.len) sum += p.a.data[i];
    ((i32*)context.scratch)[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

ENTRY(whole) {
    if (context.status->faulted) return;
    i32 sum = 0;
    for (i64 i = 0; i < p.by; i++) sum += ((i32*)context.scratch)[i];
    *(p.b.len ? p.b.data : (i32*)context.status->outcome) = sum;
}
