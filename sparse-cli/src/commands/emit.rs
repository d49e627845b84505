//! `emit`: the library's kernels as text and as code objects.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ArgGroup;
use sparse_kernels::{Kernel, Variant, kernels};

use crate::files::Output;
use crate::progress::{self, say};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("named").args(["kernel", "variant"]).multiple(true)))]
pub struct Emit {
    /// The kernel whose schedule, variants and HIP to print; without one, all are listed
    kernel: Option<String>,
    /// Print the complete source of one variant, such as gthr_f32_i32_base1
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Compile for a target such as gfx942 or sm_90, which needs hiprtc or NVRTC but no GPU
    #[arg(long, value_name = "TARGET", requires_all = ["output", "named"])]
    arch: Option<String>,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Emit {
    pub fn run(&self) -> Result<()> {
        let output = match &self.output {
            Some(path) => Output::create(path)?,
            None => Output::standard(),
        };
        let kernel = self.kernel.as_deref().map(find_kernel).transpose()?;
        let variant = match (kernel, &self.variant) {
            (_, Some(name)) => find_variant(kernel, name)?,
            (Some(kernel), None) if self.arch.is_some() => {
                let first = &kernel.variants()[0];
                say(&format!(
                    "compiling {}; --variant chooses another",
                    first.name()
                ));
                first
            }
            (Some(kernel), None) => return output.write_bytes(overview(kernel)?),
            (None, None) => return output.write_bytes(list()?),
        };
        let Some(target) = &self.arch else {
            return output.write_bytes(variant.source());
        };
        let spinner = progress::spinner("compiling");
        let code = variant.compile(target)?;
        drop(spinner);
        output.write_bytes(code)
    }
}

fn find_kernel(name: &str) -> Result<&'static Kernel> {
    if let Some(kernel) = kernels().into_iter().find(|kernel| kernel.name() == name) {
        return Ok(kernel);
    }
    if find_variant(None, name).is_ok() {
        bail!("`{name}` is a variant, not a kernel: write --variant {name}");
    }
    let names: Vec<_> = kernels().into_iter().map(Kernel::name).collect();
    bail!(
        "no kernel is named `{name}`; there are {}",
        names.join(", ")
    )
}

/// Beside its kernel, a variant may go without the kernel's name.
fn find_variant(kernel: Option<&'static Kernel>, name: &str) -> Result<&'static Variant> {
    let Some(kernel) = kernel else {
        let found = kernels().into_iter().find_map(|any| any.variant(name));
        return found.with_context(|| {
            format!("no variant is named `{name}`; `sparse-cli emit KERNEL` lists a kernel's")
        });
    };
    let found = kernel.variant(name);
    let found = found.or_else(|| kernel.variant(&format!("{}_{name}", kernel.name())));
    found.with_context(|| {
        let (kernel, names) = (kernel.name(), variant_names(kernel).join(", "));
        format!("`{kernel}` has no variant `{name}`; it has {names}")
    })
}

fn variant_names(kernel: &'static Kernel) -> Vec<&'static str> {
    kernel.variants().iter().map(Variant::name).collect()
}

fn list() -> Result<String> {
    let kernels = kernels();
    let width = kernels.iter().map(|kernel| kernel.name().len()).max();
    let (width, mut text) = (width.unwrap_or(0), String::new());
    for kernel in kernels {
        let (name, variants) = (kernel.name(), kernel.variants());
        let (count, first) = (variants.len(), variants[0].name());
        writeln!(text, "{name:width$} {count:3} variants, such as {first}")?;
    }
    Ok(text)
}

fn overview(kernel: &'static Kernel) -> Result<String> {
    let mut text = String::new();
    for line in kernel.explain().lines() {
        writeln!(text, "// {line}")?;
    }
    text += "//\n// The code below is shared by these variants. --variant gives one's complete source.\n";
    for names in variant_names(kernel).chunks(4) {
        writeln!(text, "//   {}", names.join("  "))?;
    }
    Ok(format!("{text}\n{}\n", kernel.hip().trim()))
}
