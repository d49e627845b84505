//! Makes a doctest module of the README and of each page of the manual, so that no page can be left out.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../README.md");
    println!("cargo::rerun-if-changed=../docs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut pages = vec![PathBuf::from("../README.md")];
    for entry in fs::read_dir("../docs")? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));

    let mut modules = String::new();
    for page in pages {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.to_lowercase().replace('-', "_");
        // A doctest would drop a `#[test]` function without checking it.
        let text = fs::read_to_string(&page)?.replace("#[test]", "#[allow(dead_code)]");
        fs::write(out.join(format!("{name}.md")), text)?;
        modules += &format!("#[doc = include_str!(\"{name}.md\")]\nmod r#{name} {{}}\n");
    }
    fs::write(out.join("manual.rs"), modules)
}
