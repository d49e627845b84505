//! AMD's compiler. hiprtc is a thin layer over comgr, which holds clang and knows the targets.

use std::ffi::{c_char, c_int};
use std::path::Path;

use super::flavour::{Flavour, Loaded};
use super::rtc::{Output, Rtc};
use crate::runtime::Error;
use crate::runtime::driver::{Library, Vendor, succeed, text_at};

pub(super) const HIPRTC: Flavour = Flavour {
    vendor: Vendor::Amd,
    name: "hiprtc",
    stem: "libhiprtc.so",
    majors: [7, 6],
    remedy: "install ROCm 6 or 7 with hiprtc",
    variables: &[
        "HIPRTC_COMPILE_OPTIONS_APPEND",
        "HIPRTC_LINK_OPTIONS_APPEND",
        "AMD_COMGR_DRIVER_OPTIONS_APPEND",
    ],
    load,
    options,
};

const ISA_COUNT: &str = "amd_comgr_get_isa_count";

fn options(target: &str) -> Vec<String> {
    // Every runtime since ROCm 6.0 loads version 5, whereas a newer hiprtc's own choice may be too
    // new for it. Generic targets exist only from version 6 on.
    let version = if target.ends_with("-generic") { 6 } else { 5 };
    vec![
        format!("--offload-arch={target}"),
        format!("-mcode-object-version={version}"),
        "-std=c++17".into(),
        "-O3".into(),
        "-ffp-contract=off".into(),
        "-fhip-fp32-correctly-rounded-divide-sqrt".into(),
        "-fno-gpu-flush-denormals-to-zero".into(),
    ]
}

fn load(library: Library) -> Result<Loaded, Error> {
    // SAFETY: this is hiprtc, and the names are those of `hiprtc.h`.
    let (rtc, code) = unsafe {
        let rtc = Rtc::load(&library, "hiprtc")?;
        (rtc, Output::load(&library, "hiprtcGetCode")?)
    };
    let file = library.file_of("hiprtcCompileProgram")?;
    let comgr = comgr(library, &file)?;
    Ok(Loaded {
        rtc,
        code,
        portable_code: None,
        targets: targets(&comgr)?,
        // `hiprtcVersion` is the same in different releases, so only the files can tell them apart.
        files: vec![file, comgr.file_of(ISA_COUNT)?],
    })
}

/// The comgr that hiprtc is linked to, or else the one that it will load: first from its own folder.
fn comgr(hiprtc: Library, file: &Path) -> Result<Library, Error> {
    if hiprtc.file_of(ISA_COUNT).is_ok() {
        return Ok(hiprtc);
    }
    // Version 3 came with ROCm 6.4.
    let sonames = ["libamd_comgr.so.3", "libamd_comgr.so.2"];
    let beside = sonames.map(|soname| file.with_file_name(soname));
    let places = beside.into_iter().chain(sonames.map(Into::into));
    let mut opened = places.filter_map(|place| Library::open(&place).ok());
    opened.next().ok_or_else(|| {
        let names = sonames.join(" or ");
        let file = file.display();
        Error::unavailable(format!(
            "{file} needs {names}, which cannot be loaded; install ROCm's comgr"
        ))
    })
}

/// hiprtc crashes the process on a target that comgr does not know.
fn targets(comgr: &Library) -> Result<Vec<String>, Error> {
    type Count = unsafe extern "C" fn(*mut usize) -> c_int;
    type Name = unsafe extern "C" fn(usize, *mut *const c_char) -> c_int;
    let failed = |code| Error::unavailable(format!("comgr cannot list its targets (code {code})"));
    let mut count = 0;
    let mut targets = Vec::new();
    // SAFETY: the types are those of `amd_comgr.h`, and a name is a static string.
    unsafe {
        let isa_name: Name = comgr.function("amd_comgr_get_isa_name")?;
        succeed(comgr.function::<Count>(ISA_COUNT)?(&mut count)).map_err(failed)?;
        for index in 0..count {
            let mut name = std::ptr::null();
            succeed(isa_name(index, &mut name)).map_err(failed)?;
            targets.extend(text_at(name).split("--").nth(1).map(String::from));
        }
    }
    // The kernels take anything before gfx9 to have 32 lanes, which those do not.
    targets.retain(|target| target.starts_with("gfx9") || target.starts_with("gfx1"));
    Ok(targets)
}
