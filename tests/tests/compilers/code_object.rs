//! A compiled program, and what LLVM's tools say of it.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

use sparse_core::__private::Program;
use sparse_kernels::{Error, Variant};

/// What CI asks of every hiprtc. They have waves of 64 and of 32 lanes.
pub const AMD_TARGETS: [&str; 2] = ["gfx942", "gfx1100"];

pub struct CodeObject {
    description: String,
    target: &'static str,
    bytes: Vec<u8>,
}

/// The constants that a launch sets in the first lines of the text, such as `NARROW = true`.
pub fn shape_of(source: &str) -> Vec<&str> {
    let lines = source.lines().map(str::trim);
    let declarations = lines
        .skip_while(|line| !line.starts_with("constexpr "))
        .map_while(|line| line.strip_prefix("constexpr "));
    declarations
        .filter_map(|rest| Some(rest.split_once(' ')?.1.split_once(';')?.0))
        .collect()
}

impl CodeObject {
    /// All versions, for the most common shape of arguments.
    pub fn of(variant: &Variant, target: &'static str) -> Self {
        Self::new(variant, variant.source(), target, variant.compile(target))
    }

    pub fn compile(variant: &Variant, program: &Program, target: &'static str) -> Self {
        Self::new(variant, program.source(), target, program.compile(target))
    }

    fn new(
        variant: &Variant,
        source: &str,
        target: &'static str,
        compiled: Result<Vec<u8>, Error>,
    ) -> Self {
        let name = variant.name();
        let description = format!("{name} for {target} with {}", shape_of(source).join(", "));
        let bytes = compiled.unwrap_or_else(|error| panic!("{description}: {error}"));
        // A primitive's entries are not named for the kernel.
        let has_entry =
            !source.contains(name) || bytes.windows(name.len()).any(|at| at == name.as_bytes());
        assert!(bytes.starts_with(b"\x7fELF") && has_entry, "{description}");
        if let Some(folder) = env::var_os("CODE_OBJECTS") {
            let file = PathBuf::from(folder).join(name);
            fs::write(file.with_extension("hip"), source).unwrap();
            fs::write(file.with_extension(target), &bytes).unwrap();
        }
        Self {
            description,
            target,
            bytes,
        }
    }

    /// Each instruction of AMD code, with its operands.
    pub fn instructions(&self) -> Vec<String> {
        self.instructions_of("")
    }

    /// The same for the entries whose names hold `part`.
    pub fn instructions_of(&self, part: &str) -> Vec<String> {
        let whole = self.inspect("llvm-objdump", "--disassemble");
        let is_wanted = |entry: &&str| {
            entry
                .lines()
                .next()
                .is_some_and(|label| label.contains(part))
        };
        let text = Vec::from_iter(whole.split("\n\n").filter(is_wanted)).join("\n");
        let instructions: Vec<String> = text
            .lines()
            .filter_map(|line| Some(line.strip_prefix('\t')?.split_once("//")?.0))
            .map(|instruction| instruction.trim().to_owned())
            .collect();
        assert!(instructions.contains(&"s_endpgm".to_owned()), "{whole}");
        instructions
    }

    /// A line for each entry of AMD code that uses scratch memory, spills, or has another wave size than the text assumes.
    /// A scalar register that is parked in a lane of a vector register never reaches memory, and does not count.
    pub fn misused_resources(&self) -> Vec<String> {
        if !self.target.starts_with("gfx") {
            return Vec::new();
        }
        let lanes = if self.target.starts_with("gfx9") {
            "64"
        } else {
            "32"
        };
        let wanted = [
            (".private_segment_fixed_size:", "0"),
            (".vgpr_spill_count:", "0"),
            (".wavefront_size:", lanes),
        ];
        let notes = self.inspect("llvm-readelf", "--notes");
        let mut misuses = Vec::new();
        for (key, wanted) in wanted {
            let values: Vec<&str> = notes
                .lines()
                .filter_map(|line| Some(line.split_once(key)?.1.trim()))
                .collect();
            assert!(!values.is_empty(), "{self} has no {key}");
            let wrong = values.into_iter().filter(|&value| value != wanted);
            misuses.extend(wrong.map(|value| format!("{self} has {key} {value}")));
        }
        misuses
    }

    fn inspect(&self, tool: &str, option: &str) -> String {
        let folder = PathBuf::from(env::var_os("CI_LLVM").unwrap_or_default());
        let mut child = Command::new(folder.join(tool))
            .args([option, "-"])
            .env_remove("LD_LIBRARY_PATH")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {tool}: {error}"));
        // Both tools read all of their input before they print.
        child.stdin.take().unwrap().write_all(&self.bytes).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{tool} failed on {self}");
        String::from_utf8(output.stdout).unwrap()
    }
}

impl fmt::Display for CodeObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}
