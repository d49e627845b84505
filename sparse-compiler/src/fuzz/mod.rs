//! Holds the compiler to its promise on any input: an answer, never a panic, a hang or a stack overflow.

mod everyday;
mod hostile;
mod meaning;
mod mutate;

use crate::expand;
use fastrand::Rng;
use proc_macro2::TokenStream;
use quote::ToTokens;
use sparse_oracle::Form;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

/// What rustc gives its macros.
const STACK_BYTES: usize = 8 << 20;

/// Far above any honest expansion, on a crowded machine too.
const PATIENCE: Duration = Duration::from_secs(120);

type Macro = fn(TokenStream, TokenStream) -> TokenStream;

/// Whether the macro accepts the item.
fn accepts(expand: Macro, item: &str) -> bool {
    let (sender, receiver) = mpsc::channel();
    let text = item.to_string();
    let work = move || {
        // rustc hands a macro nothing that does not lex.
        let Ok(tokens) = text.parse() else {
            return sender.send(false);
        };
        let output = expand(TokenStream::new(), tokens);
        let accepted = !output.to_string().contains("compile_error");
        if accepted && let Err(error) = syn::parse2::<syn::File>(output) {
            panic!("the expansion is not Rust: {error}");
        }
        sender.send(accepted)
    };
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(work)
        .unwrap();
    match receiver.recv_timeout(PATIENCE) {
        Ok(accepted) => accepted,
        Err(RecvTimeoutError::Timeout) => panic!("the macro hangs on:\n{item:.8000}"),
        Err(RecvTimeoutError::Disconnected) => panic!("the macro panics on:\n{item:.8000}"),
    }
}

/// The helpers and then the kernel, each with the macro that it is for.
fn functions(kernel: &sparse_oracle::Kernel) -> Vec<(Macro, TokenStream)> {
    let function = |item| match item {
        syn::Item::Fn(mut function) => {
            let is_kernel = function.attrs.remove(0).path().is_ident("sparse_kernel");
            let expand: Macro = if is_kernel {
                expand::kernel
            } else {
                expand::helper
            };
            Some((expand, function.into_token_stream()))
        }
        _ => None,
    };
    let file = syn::parse_file(&kernel.source(Form::Unmarked)).unwrap();
    file.items.into_iter().filter_map(function).collect()
}

/// The seeds of a quick run or, with `SPARSE_FUZZ_SECONDS`, fresh ones for that long.
fn seeds(quick: usize) -> impl Iterator<Item = u64> {
    let (first, count, time) = match env::var("SPARSE_FUZZ_SECONDS") {
        Ok(seconds) => (
            fastrand::u64(..1 << 48),
            usize::MAX,
            Duration::from_secs(seconds.parse().unwrap()),
        ),
        Err(_) => (0, quick, Duration::MAX),
    };
    let start = Instant::now();
    (first..)
        .take(count)
        .take_while(move |_| start.elapsed() < time)
}

#[test]
fn mutated_kernels_get_an_answer() {
    let (mut accepted, mut tried) = (0, 0);
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        for (expand, item) in functions(&sparse_oracle::kernel(seed)) {
            for _ in 0..10 {
                accepted +=
                    usize::from(accepts(expand, &mutate::mutant(&mut random, item.clone())));
                tried += 1;
            }
        }
    }
    println!("{accepted} of {tried} mutants were accepted");
    assert!(
        0 < accepted && accepted < tried,
        "the mutants should reach every stage"
    );
}

#[test]
fn random_kernels_are_accepted() {
    let mut refused = Vec::new();
    for kernel in seeds(100).map(|seed| sparse_oracle::kernel(seed + 1000)) {
        let unmarked = crate::list(&kernel.source(Form::Unmarked));
        let verdict = match unmarked {
            Err(error) if kernel.has_doubtful_loop() && error.contains("#[ordered]") => {
                crate::list(&kernel.source(Form::Marked))
            }
            verdict => verdict,
        };
        refused.extend(
            verdict
                .err()
                .map(|error| format!("seed {}: {error}", kernel.seed)),
        );
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn mutated_everyday_kernels_get_an_answer() {
    for kernel in everyday::KERNELS {
        assert!(accepts(expand::kernel, kernel), "{kernel}");
    }
    for seed in seeds(150) {
        let mut random = Rng::with_seed(seed);
        for kernel in everyday::KERNELS {
            let mutant = mutate::mutant(&mut random, kernel.parse().unwrap());
            accepts(expand::kernel, &mutant);
            accepts(expand::helper, &mutant);
        }
    }
}

#[test]
fn huge_kernels_get_an_answer_at_every_size() {
    for size in [10, 60, 230, 3000] {
        for item in hostile::kernels(size) {
            accepts(expand::kernel, &item);
            accepts(expand::helper, &item);
        }
    }
}
