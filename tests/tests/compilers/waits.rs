//! AMD's machine code for blocks that wait for each other. The simulated device has no caches, and so cannot show a missing scope.

use sparse_core::prelude::*;

use crate::code_object::CodeObject;

#[sparse_kernel]
fn cumulative(x: &[f32], sums: &mut [f32]) {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += x[i];
        sums[i] = sum;
    }
}

#[sparse_kernel]
fn forward(ptr: &[u32], col: &[u32], x: &mut [f32]) {
    #[ordered]
    for i in 0..x.len() {
        let mut sum = 0.0;
        for k in ptr[i] as usize..ptr[i + 1] as usize {
            sum += x[col[k] as usize];
        }
        x[i] -= sum;
    }
}

#[sparse_kernel]
fn forward_in_pairs(parent: &[u32], x: &mut [f32]) {
    #[ordered]
    for i in 0..parent.len() {
        x[2 * i] += x[2 * parent[i] as usize];
        x[2 * i + 1] += 1.0;
    }
}

/// Those of the entry whose name holds `skeleton`.
fn instructions(kernel: &'static sparse_core::Kernel, skeleton: &str) -> Vec<String> {
    let variant = &kernel.variants()[0];
    let code = CodeObject::of(variant, "gfx942");
    assert_eq!(code.misused_resources(), [""; 0]);
    code.instructions_of(skeleton)
}

/// The places of the instructions with this beginning and the scope of the whole device, which is `sc1` alone.
fn at_agent_scope(code: &[String], name: &str) -> Vec<usize> {
    let has_scope =
        |line: &str| line.starts_with(name) && line.ends_with(" sc1") && !line.contains(" sc0");
    (0..code.len())
        .filter(|&place| has_scope(&code[place]))
        .collect()
}

fn assert_polls_and_publishes(code: &[String]) {
    assert!(
        code.iter()
            .any(|line| line.starts_with("global_atomic_add")),
        "no ticket"
    );
    assert!(
        code.iter().any(|line| line == "s_sleep 1"),
        "no sleep between polls"
    );
    assert!(
        !at_agent_scope(code, "global_load_dwordx2").is_empty(),
        "no poll"
    );
    assert!(
        !at_agent_scope(code, "global_store_dwordx2").is_empty(),
        "nothing is published"
    );
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_scan_passes_flag_and_value_in_one_word_with_no_fence() {
    let code = instructions(cumulative::KERNEL, "_scan");
    assert_polls_and_publishes(&code);
    assert!(at_agent_scope(&code, "buffer_wbl2").is_empty());
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_wavefront_passes_one_element_of_each_iteration_with_no_fence() {
    let code = instructions(forward::KERNEL, "_wavefront");
    assert_polls_and_publishes(&code);
    assert!(at_agent_scope(&code, "buffer_wbl2").is_empty());
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_wavefront_writes_back_before_its_flag_and_invalidates_after_its_polls() {
    let code = instructions(forward_in_pairs::KERNEL, "_wavefront");
    assert_polls_and_publishes(&code);
    let poll = at_agent_scope(&code, "global_load_dwordx2")[0];
    let flag = at_agent_scope(&code, "global_store_dwordx2")[0];
    let invalidations = at_agent_scope(&code, "buffer_inv");
    // One for each copy of the read, and one that comes with the write-back.
    assert!(invalidations.len() >= 2 && invalidations.iter().any(|&place| place > poll));
    let write_back = *at_agent_scope(&code, "buffer_wbl2").last().unwrap();
    assert!(
        write_back < flag,
        "the flag is raised before the write-back"
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_takes_a_wavefront() {
    let code = forward_in_pairs::KERNEL.variants()[0]
        .compile("sm_90")
        .unwrap();
    assert!(code.starts_with(b"\x7fELF"));
}
