//! One kernel through three versions of a program. Its own text never changes, and the cache must
//! still tell the versions apart.

use std::env;

use super::child::{child, pass};
use super::sim::counter;

macro_rules! version {
    ($name:ident, $constant:literal, $operator:tt) => {
        mod $name {
            use sparse_core::prelude::*;

            const BY: i32 = $constant;

            #[sparse_fn]
            fn combine(a: i32, b: i32) -> i32 {
                a $operator b
            }

            #[sparse_kernel]
            fn apply(x: &mut [i32]) {
                for i in 0..x.len() {
                    x[i] = combine(x[i], BY);
                }
            }

            pub fn run() -> Result<Vec<i32>, sparse_core::Error> {
                let stream = crate::stream()?;
                let mut x = stream.upload(&[10])?;
                apply(&stream, &mut x)?;
                stream.download(&x)
            }
        }
    };
}

version!(first, 2, +);
version!(new_constant, 3, +);
version!(new_helper, 2, *);

#[test]
fn a_changed_helper_or_constant_never_gets_old_code() {
    let child = child(|| {
        let version: usize = env::var("TEST_VERSION").unwrap().parse().unwrap();
        let result = [first::run, new_constant::run, new_helper::run][version]()?;
        println!("{result:?} after {} compilations", counter("compilations"));
        Ok(())
    });
    let folder = tempfile::tempdir().unwrap();
    let cache = format!("SPARSE_CACHE_DIR={}", folder.path().display());
    for compilations in [1, 0] {
        for (version, result) in [12, 13, 20].into_iter().enumerate() {
            let text = pass(&mut child.simulated(&[&cache, &format!("TEST_VERSION={version}")]));
            let expected = format!("[{result}] after {compilations} compilations");
            assert!(text.contains(&expected), "no `{expected}` in: {text}");
        }
    }
}
