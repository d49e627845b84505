//! Random kernels, and a serial interpreter that says what they mean.
//!
//! This crate depends on no part of the product, so that the two cannot share a mistake.

mod arithmetic;
mod dependence;
mod generate;
mod inputs;
mod interpret;
mod names;
mod print;
mod syntax;
mod value;

pub use dependence::dependent_loop;
pub use generate::kernel;
pub use inputs::Inputs;
pub use interpret::{Fault, Outcome, interpret};
pub use syntax::{Check, Kernel, Parameter, Passing};
pub use value::{Kind, Value};

use fastrand::Rng;

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_launches_have_a_result_to_compare_and_some_fault() {
        let faults = |seed| {
            !interpret(&kernel(seed), &Inputs::new(&kernel(seed), 2))
                .faults
                .is_empty()
        };
        let faulty = (0..500).filter(|&seed| faults(seed)).count();
        assert!((10..75).contains(&faulty), "{faulty} of 500 fault");
    }
}
