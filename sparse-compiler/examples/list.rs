//! Prints the kernel in a file as each stage of the compiler leaves it:
//! `cargo run -p sparse-compiler --example list FILE`

use std::error::Error;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args()
        .nth(1)
        .ok_or("name a file with a kernel and its helpers")?;
    let listing = sparse_compiler::list(&fs::read_to_string(path)?)?;
    println!("==== serial IR\n{}", listing.serial);
    println!("==== parallel IR\n{}", listing.parallel);
    println!("==== schedule\n{}", listing.explanation);
    println!("==== HIP{}", listing.hip);
    for warning in listing.warnings {
        println!("warning: {warning}");
    }
    Ok(())
}
