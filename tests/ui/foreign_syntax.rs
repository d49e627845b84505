use sparse_core::prelude::*;

#[sparse_kernel]
fn expressions(x: &[f32], y: &mut [f32]) {
    for i in 0..y.len() {
        let pointer = &raw const x[i];
        unsafe {}
        let fallible = i?;
        let text = "one";
        let wide = 1u128;
        write!(x, "{i}");
        assert!(i > 0, i);
    }
}

#[sparse_kernel]
fn statements(x: &[f32], y: &mut [f32]) {
    fn inner() {}
    #[cfg(debug_assertions)]
    let checked = true;
    let 0 = x.len() else {};
    let [a, b] = [1, 2, 3];
}

#[sparse_kernel]
fn no_value(n: usize) {
    let nothing = {};
}

fn main() {}
