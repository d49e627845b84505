//! NVIDIA's compiler, which takes the same HIP text.

use std::ffi::c_int;

use super::flavour::{Flavour, Loaded};
use super::rtc::{Output, Rtc};
use crate::runtime::Error;
use crate::runtime::driver::{Library, Vendor, succeed};

pub(super) const NVRTC: Flavour = Flavour {
    vendor: Vendor::Nvidia,
    name: "NVRTC",
    stem: "libnvrtc.so",
    majors: [13, 12],
    remedy: "install NVRTC 12 or 13 (in the CUDA toolkit, or `pip install nvidia-cuda-nvrtc`)",
    variables: &[],
    load,
    options,
};

/// The kernels rely on the independent scheduling of threads that came with Volta.
const OLDEST_ARCHITECTURE: c_int = 70;

fn options(target: &str) -> Vec<String> {
    vec![
        format!("--gpu-architecture={target}"),
        "--std=c++17".into(),
        "--fmad=false".into(),
        "--prec-div=true".into(),
        "--prec-sqrt=true".into(),
        "--ftz=false".into(),
    ]
}

fn load(library: Library) -> Result<Loaded, Error> {
    type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
    type Fill = unsafe extern "C" fn(*mut c_int) -> c_int;
    let failed = |code| Error::unavailable(format!("NVRTC cannot describe itself (code {code})"));
    let file = library.file_of("nvrtcCompileProgram")?;
    let mut major = 0;
    let mut minor = 0;
    let mut count = 0;
    // SAFETY: the names and types are those of `nvrtc.h`, and the list has the length it is asked for.
    unsafe {
        let version: Version = library.function("nvrtcVersion")?;
        succeed(version(&mut major, &mut minor)).map_err(failed)?;
        // NVRTC asks the loader for this by name, which finds it only if it is loaded already or on
        // the search path. If it is in neither place, compiling says so.
        let _ =
            Library::open(&file.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}")));

        succeed(library.function::<Fill>("nvrtcGetNumSupportedArchs")?(
            &mut count,
        ))
        .map_err(failed)?;
        let mut architectures = vec![0; count as usize];
        let list: Fill = library.function("nvrtcGetSupportedArchs")?;
        succeed(list(architectures.as_mut_ptr())).map_err(failed)?;
        architectures.retain(|&number| number >= OLDEST_ARCHITECTURE);
        Ok(Loaded {
            rtc: Rtc::load(&library, "nvrtc")?,
            code: Output::load(&library, "nvrtcGetCUBIN")?,
            portable_code: Some(Output::load(&library, "nvrtcGetPTX")?),
            targets: architectures
                .iter()
                .map(|number| format!("sm_{number}"))
                .collect(),
            files: vec![file],
        })
    }
}

/// For a GPU that is newer than the compiler: the latest PTX that its driver can finish.
pub(super) fn portable_target(known: &[String], target: &str) -> Option<String> {
    let number = |target: &str| target.strip_prefix("sm_")?.parse::<u32>().ok();
    let wanted = number(target)?;
    let known = known.iter().filter_map(|target| number(target));
    let latest = known.filter(|&number| number < wanted).max()?;
    Some(format!("compute_{latest}"))
}

#[cfg(test)]
mod tests {
    use super::portable_target;

    #[test]
    fn a_newer_gpu_gets_the_latest_ptx_and_an_older_one_none() {
        let known = ["sm_75", "sm_90", "sm_80"].map(String::from);
        assert_eq!(portable_target(&known, "sm_120").unwrap(), "compute_90");
        assert_eq!(portable_target(&known, "sm_86").unwrap(), "compute_80");
        assert_eq!(portable_target(&known, "sm_61"), None);
        assert_eq!(portable_target(&known, "gfx950"), None);
    }
}
