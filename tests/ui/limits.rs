use sparse_core::prelude::*;

#[sparse_kernel]
fn variants<A: Element, B: Element, C: Element, D: Element>(a: A, b: B, c: C, d: D) {}

#[sparse_kernel]
fn locals(n: usize) {
    let empty = [];
    let long = [0; 1025];
    let wide = (n, n, n, n, n, n, n, n, n, n, n, n, n);
    let a = (n, n, n, n, n, n, n, n);
    let b = (a, a, a, a, a, a, a, a);
}

// These double their tokens once for each `+`.
macro_rules! deep {
    (+ $($more:tt)*) => { deep!([- -] $($more)*); };
    ([$($signs:tt)*] + $($more:tt)*) => { deep!([$($signs)* $($signs)*] $($more)*); };
    ([$($signs:tt)*]) => {
        #[sparse_kernel]
        fn deep(n: i32) -> i32 { $($signs)* n }
    };
}
deep!(+ + + + + + + +);

macro_rules! wide {
    ([$($names:ident)*] + $($more:tt)*) => { wide!([$($names)* $($names)*] $($more)*); };
    ([$($names:ident)*]) => {
        #[sparse_kernel]
        fn wide($($names: f32),*) {}
    };
}
wide!([a] + + + + + + + +);

fn main() {}
