//! The functions that hiprtc and NVRTC share, under their two prefixes.

use std::ffi::{CString, c_char, c_int};
use std::ptr;

use crate::runtime::Error;
use crate::runtime::driver::{Handle, Library, succeed, text_at, text_in};

type Code = c_int;
type Texts = *const *const c_char;

/// A pair of functions that give the size of one of a program's outputs, and then its bytes.
pub(super) struct Output {
    size: unsafe extern "C" fn(Handle, *mut usize) -> Code,
    bytes: unsafe extern "C" fn(Handle, *mut c_char) -> Code,
}

impl Output {
    /// # Safety
    /// `name` and `{name}Size` are such a pair.
    pub unsafe fn load(library: &Library, name: &str) -> Result<Output, Error> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Output {
                size: library.function(&format!("{name}Size"))?,
                bytes: library.function(name)?,
            })
        }
    }

    /// # Safety
    /// `program` is live, and of the same library.
    unsafe fn read(&self, program: Handle) -> Result<Vec<u8>, Code> {
        let mut size = 0;
        // SAFETY: the caller's promise, and `bytes` has the size that was asked for.
        unsafe {
            succeed((self.size)(program, &mut size))?;
            let mut bytes = vec![0u8; size];
            if size > 0 {
                succeed((self.bytes)(program, bytes.as_mut_ptr().cast()))?;
            }
            Ok(bytes)
        }
    }
}

pub(super) struct Rtc {
    create: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *const c_char,
        c_int,
        Texts,
        Texts,
    ) -> Code,
    compile: unsafe extern "C" fn(Handle, c_int, Texts) -> Code,
    destroy: unsafe extern "C" fn(*mut Handle) -> Code,
    error_string: unsafe extern "C" fn(Code) -> *const c_char,
    log: Output,
}

impl Rtc {
    /// # Safety
    /// `library` is hiprtc or NVRTC, and `prefix` is its name.
    pub unsafe fn load(library: &Library, prefix: &str) -> Result<Rtc, Error> {
        // SAFETY: each field has the type that both headers give the function.
        unsafe {
            Ok(Rtc {
                create: library.function(&format!("{prefix}CreateProgram"))?,
                compile: library.function(&format!("{prefix}CompileProgram"))?,
                destroy: library.function(&format!("{prefix}DestroyProgram"))?,
                error_string: library.function(&format!("{prefix}GetErrorString"))?,
                log: Output::load(library, &format!("{prefix}GetProgramLog"))?,
            })
        }
    }

    /// Gives `output`, which is of the same library, or the compiler's complaint.
    pub fn compile(
        &self,
        source: &str,
        options: &[String],
        output: &Output,
    ) -> Result<Vec<u8>, String> {
        let c_string = |text: &str| CString::new(text).map_err(|cause| cause.to_string());
        let source = c_string(source)?;
        let options = options.iter().map(|option| c_string(option));
        let options = options.collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: both compilers give a static string for any code.
        let text = |code| unsafe { text_at((self.error_string)(code)) };
        let name = c"kernel.hip".as_ptr();
        let none = ptr::null();
        let mut program = Handle::NULL;
        // SAFETY: the strings outlive the calls, and the program is destroyed once, at the end.
        unsafe {
            succeed((self.create)(
                &mut program,
                source.as_ptr(),
                name,
                0,
                none,
                none,
            ))
            .map_err(text)?;
            let code = succeed((self.compile)(
                program,
                options.len() as c_int,
                options.as_ptr(),
            ))
            .and_then(|()| output.read(program))
            .map_err(|code| {
                let log = text_in(&self.log.read(program).unwrap_or_default());
                format!("{}\n{log}", text(code)).trim_end().to_owned()
            });
            (self.destroy)(&mut program);
            code
        }
    }
}
