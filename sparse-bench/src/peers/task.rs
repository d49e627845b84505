//! The tasks that peers are given, and who takes each on a CUDA device.

use super::Source;

/// What a peer is asked to do. The files under `peers/` list the arrays of each.
#[derive(Clone, Copy)]
pub enum Task {
    Gather,
    GatherMap,
    Scatter,
    Dot,
    Scan,
    Argmax,
    Permute,
    Product,
    CooProduct,
    Spmm,
    Sddmm,
    Histogram,
    Trisolve,
    FirstTrisolve,
    Ilu0,
    FirstIlu0,
    Spgemm,
    CgStep,
    Poisson,
    CsrTranspose,
    CooTranspose,
    CsrToCoo,
    CooToCsr,
}

impl Task {
    pub(super) fn cuda_peers(self, wide: bool) -> &'static [(Source, &'static str)] {
        use Source::{Cub, Cusparse, Plain, Solver, Thrust};
        const THRUST_SORT: (Source, &str) = (Thrust, "thrust::stable_sort_by_key");
        match self {
            Self::Gather => &[(Cusparse, "cusparseGather"), (Thrust, "thrust::gather")],
            Self::GatherMap => &[(Thrust, "thrust::gather (zip, transform)")],
            Self::Scatter => &[(Cusparse, "cusparseScatter")],
            Self::Dot => &[(Cusparse, "cusparseSpVV")],
            Self::Scan => &[(Cub, "cub::DeviceScan::InclusiveSum")],
            Self::Argmax => &[(Cub, "cub::DeviceReduce::ArgMax")],
            Self::Permute => &[(Plain, "one entry a thread")],
            Self::Product => &[
                (Cusparse, "cusparseSpMV ALG1"),
                (Cusparse, "cusparseSpMV ALG2"),
            ],
            Self::CooProduct => &[
                (Cusparse, "cusparseSpMV COO_ALG1"),
                (Cusparse, "cusparseSpMV COO_ALG2"),
            ],
            Self::Spmm => &[
                (Cusparse, "cusparseSpMM ALG2"),
                (Cusparse, "cusparseSpMM ALG3"),
                (Cusparse, "cusparseSpMM ALG1"),
            ],
            Self::Trisolve => &[(Cusparse, "cusparseSpSV")],
            Self::FirstTrisolve => &[(Cusparse, "cusparseSpSV with its analysis")],
            Self::Sddmm => &[(Cusparse, "cusparseSDDMM")],
            Self::CgStep => &[
                (Solver, "cuSPARSE + cuBLAS (axpy)"),
                (Solver, "cuSPARSE + cuBLAS (geam)"),
            ],
            Self::Poisson => &[
                (Solver, "CG on cuSPARSE + cuBLAS (axpy)"),
                (Solver, "CG on cuSPARSE + cuBLAS (geam)"),
            ],
            Self::CooTranspose if wide => &[THRUST_SORT],
            // cuSPARSE converts and sorts 32-bit indices only.
            _ if wide => &[],
            Self::CooTranspose => &[THRUST_SORT, (Cusparse, "cusparseXcoosortByRow")],
            Self::CsrTranspose => &[(Cusparse, "cusparseCsr2cscEx2")],
            Self::Ilu0 => &[(Cusparse, "cusparseDcsrilu02")],
            Self::FirstIlu0 => &[(Cusparse, "cusparseDcsrilu02 with its analysis")],
            Self::Spgemm => &[(Cusparse, "cusparseSpGEMM")],
            Self::Histogram => &[(Cub, "cub::DeviceHistogram::HistogramEven")],
            Self::CsrToCoo => &[(Cusparse, "cusparseXcsr2coo")],
            Self::CooToCsr => &[(Cusparse, "cusparseXcoo2csr")],
        }
    }
}
