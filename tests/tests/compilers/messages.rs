//! The vendors' compilers take the code that records a message's values, for every type.

use sparse_core::prelude::*;

#[sparse_kernel]
fn talkative<T: Element>(x: &[T], flags: &[bool]) {
    println!();
    for i in 0..x.len() {
        println!("{i} {:?} {:?}", (x[i], [flags[i]; 2], None::<i8>), &x[i..]);
        assert_eq!(x[i], x[0], "at {i}");
    }
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn each_compiles_for_both_vendors() {
    for variant in talkative::KERNEL.variants() {
        for target in ["gfx942", "sm_90"] {
            let code = variant.compile(target);
            assert!(code.is_ok(), "{} for {target}: {code:?}", variant.name());
        }
    }
}
