//! Holds our declarations against the vendors' own headers, by way of a C++ compiler.
//!
//! [`Library::function`](super::Library::function) notes the type of every function that is looked
//! up, so none can be left out.

use std::mem::offset_of;
use std::process::Command;

use super::cuda::{self, Cuda};
use super::hip::{self, DeviceProperties, Hip};
use super::library::LOOKED_UP;
use super::{Handle, api};
use crate::runtime::jit::Compiler;
use crate::runtime::lock;

/// Each constant with its name in HIP and in CUDA.
fn shared_constants() -> [(i64, [&'static str; 2]); 11] {
    let legacy = Handle::LEGACY_STREAM.as_ptr() as i64;
    let per_thread = Handle::PER_THREAD_STREAM.as_ptr() as i64;
    [
        (api::SUCCESS.into(), ["hipSuccess", "CUDA_SUCCESS"]),
        (
            api::OUT_OF_MEMORY.into(),
            ["hipErrorOutOfMemory", "CUDA_ERROR_OUT_OF_MEMORY"],
        ),
        (
            api::NO_DEVICE.into(),
            ["hipErrorNoDevice", "CUDA_ERROR_NO_DEVICE"],
        ),
        (
            api::STREAM_NON_BLOCKING.into(),
            ["hipStreamNonBlocking", "CU_STREAM_NON_BLOCKING"],
        ),
        (
            api::EVENT_DEFAULT.into(),
            ["hipEventDefault", "CU_EVENT_DEFAULT"],
        ),
        (
            api::EVENT_DISABLE_TIMING.into(),
            ["hipEventDisableTiming", "CU_EVENT_DISABLE_TIMING"],
        ),
        (
            api::CAPTURE_MODE_RELAXED.into(),
            [
                "hipStreamCaptureModeRelaxed",
                "CU_STREAM_CAPTURE_MODE_RELAXED",
            ],
        ),
        (
            api::CAPTURE_STATUS_NONE.into(),
            [
                "hipStreamCaptureStatusNone",
                "CU_STREAM_CAPTURE_STATUS_NONE",
            ],
        ),
        (
            api::HOST_ALLOC_MAPPED.into(),
            ["hipHostMallocMapped", "CU_MEMHOSTALLOC_DEVICEMAP"],
        ),
        (legacy, ["hipStreamLegacy", "CU_STREAM_LEGACY"]),
        (per_thread, ["hipStreamPerThread", "CU_STREAM_PER_THREAD"]),
    ]
}

/// `*mut a::Handle` as `Pointer<Handle>`.
fn in_cpp(rust: &str) -> String {
    match rust.strip_prefix("*mut ").or(rust.strip_prefix("*const ")) {
        Some(pointee) => format!("Pointer<{}>", in_cpp(pointee)),
        None => rust.rsplit("::").next().unwrap().to_owned(),
    }
}

fn function_claim(symbol: &str, rust: &str) -> Option<String> {
    let (parameters, result) = rust
        .strip_prefix("unsafe extern \"C\" fn(")?
        .split_once(") -> ")?;
    let parameters: Vec<_> = parameters.split_terminator(", ").map(in_cpp).collect();
    let ours = format!("{}({})", in_cpp(result), parameters.join(", "));
    // A header redirects a name when a newer function takes its place.
    let is_current = match symbol {
        // Its successor came with CUDA 12.8, and later drivers have both.
        "cuEventElapsedTime" => String::new(),
        _ => format!("#ifdef {symbol}\n#error {symbol} is superseded\n#endif\n"),
    };
    Some(format!(
        "{is_current}static_assert(agree<{ours}, decltype({symbol})>, \"{symbol}\");\n"
    ))
}

fn value_claim(expression: &str, ours: impl std::fmt::Display) -> String {
    format!("assert((long)({expression}) == {ours});\n")
}

/// Claims that a struct of ours has the size of a C struct, and its fields the offsets of the named ones.
macro_rules! layout_claims {
    ($ours:ty = $theirs:literal: $($field:ident = $name:literal),*) => {
        [
            value_claim(concat!("sizeof(", $theirs, ")"), size_of::<$ours>()),
            $(value_claim(concat!("offsetof(", $theirs, ", ", $name, ")"), offset_of!($ours, $field)),)*
        ]
        .concat()
    };
}

/// Runs `claims`, and compiles those about the functions that start with one of `prefixes`.
fn check(headers: &[&str], prefixes: &[&str], claims: &str) {
    let mut text: String = headers
        .iter()
        .map(|name| format!("#include <{name}>\n"))
        .collect();
    text += include_str!("headers.hpp");
    for prefix in prefixes {
        let looked_up = lock(&LOOKED_UP);
        let named = looked_up
            .iter()
            .filter(|(symbol, _)| symbol.starts_with(prefix));
        let claims = named.map(|(symbol, rust)| function_claim(symbol, rust).expect(rust));
        let claims: Vec<_> = claims.collect();
        assert!(!claims.is_empty(), "nothing of `{prefix}` was looked up");
        println!("{} functions of {prefix}", claims.len());
        text.extend(claims);
    }
    let folder = tempfile::tempdir().unwrap();
    let [source, program] = ["claims.cpp", "claims"].map(|name| folder.path().join(name));
    std::fs::write(&source, format!("{text}int main() {{\n{claims}}}\n")).unwrap();
    let mut compiler = Command::new("c++");
    compiler.args(["-D__HIP_PLATFORM_AMD__", "-D__HIP_DISABLE_CPP_FUNCTIONS__"]);
    compiler
        .args(["-std=c++17", "-w", "-o"])
        .args([&program, &source]);
    assert!(compiler.status().unwrap().success());
    assert!(Command::new(program).status().unwrap().success());
}

#[test]
#[ignore = "needs ROCm's libraries, and its headers on CPATH"]
fn hip_is_declared_as_in_its_headers() {
    Hip::load().unwrap();
    Compiler::for_target("gfx942").unwrap();
    let shared = shared_constants().map(|(ours, [name, _])| value_claim(name, ours));
    let mut claims = shared.concat();
    claims += &value_claim(
        "sizeof(hipDeviceProp_tR0600)",
        size_of::<DeviceProperties>(),
    );
    claims += &value_claim(
        "alignof(hipDeviceProp_tR0600)",
        align_of::<DeviceProperties>(),
    );
    // SAFETY: the struct is plain data.
    let ours: DeviceProperties = unsafe { std::mem::zeroed() };
    macro_rules! fields {
        ($($field:ident = $name:literal),*) => {$(
            let offset = offset_of!(DeviceProperties, $field);
            claims += &value_claim(concat!("offsetof(hipDeviceProp_tR0600, ", $name, ")"), offset);
            let size = size_of_val(&ours.$field);
            claims += &value_claim(concat!("sizeof(hipDeviceProp_tR0600::", $name, ")"), size);
        )*};
    }
    fields!(
        name = "name",
        total_global_mem = "totalGlobalMem",
        shared_mem_per_block = "sharedMemPerBlock",
        warp_size = "warpSize",
        multi_processor_count = "multiProcessorCount",
        gcn_arch_name = "gcnArchName"
    );
    claims += &layout_claims!(hip::KernelNodeParams = "hipKernelNodeParams":
        block = "blockDim", extra = "extra", function = "func", grid = "gridDim",
        arguments = "kernelParams", shared_bytes = "sharedMemBytes");
    let headers = [
        "hip/hip_runtime_api.h",
        "hip/hiprtc.h",
        "amd_comgr/amd_comgr.h",
    ];
    check(&headers, &["hip", "amd_comgr"], &claims);
}

#[test]
#[ignore = "needs libcuda or its stub, NVRTC, and their headers on CPATH"]
fn cuda_is_declared_as_in_its_headers() {
    Cuda::load().unwrap();
    Compiler::for_target("sm_90").unwrap();
    let shared = shared_constants().map(|(ours, [_, name])| value_claim(name, ours));
    let mut claims = shared.concat();
    macro_rules! constants {
        ($prefix:literal: $($name:ident),*) => {$(
            claims += &value_claim(concat!($prefix, stringify!($name)), cuda::$name);
        )*};
    }
    constants!("CU_DEVICE_ATTRIBUTE_": WARP_SIZE, MULTIPROCESSOR_COUNT, COMPUTE_CAPABILITY_MAJOR);
    constants!("CU_DEVICE_ATTRIBUTE_": COMPUTE_CAPABILITY_MINOR, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    constants!("CU_FUNC_ATTRIBUTE_": SHARED_SIZE_BYTES, MAX_DYNAMIC_SHARED_SIZE_BYTES);
    claims += &layout_claims!(cuda::KernelNodeParams = "CUDA_KERNEL_NODE_PARAMS_v2":
        function = "func", grid = "gridDimX", block = "blockDimX", shared_bytes = "sharedMemBytes",
        arguments = "kernelParams", extra = "extra", kernel = "kern", context = "ctx");
    check(&["cuda.h", "nvrtc.h"], &["cu", "nvrtc"], &claims);
}
