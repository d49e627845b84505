//! The library and the language as a user meets them, on whichever device `SPARSE_DEVICE` names.
//!
//! Values are small integers wherever a sum is compared, so that every order of summation is exact.
//! Sizes are the least that span several blocks and tiles, so that a simulated device can run them too.

#![allow(clippy::too_many_arguments)]

mod support;

mod language {
    mod arithmetic;
    mod bounds;
    mod calls;
    mod cut_rows;
    mod faults;
    mod graphs;
    #[cfg(feature = "half")]
    mod halves;
    mod kept_faults;
    mod large_maps;
    mod large_scatters;
    mod local_arrays;
    mod long_rows;
    mod nests;
    mod net_changes;
    mod plans;
    mod ragged;
    mod reductions;
    mod rounds;
    mod running_totals;
    mod scans;
    mod shapes;
    mod types;
    mod writes;
}

mod library {
    mod callers;
    mod conversions;
    mod copies;
    mod dense;
    mod krylov;
    mod launches;
    mod level1;
    mod matrices;
    mod products;
    mod rewritten;
    mod routines;
    mod solver;
    mod statuses;
}
