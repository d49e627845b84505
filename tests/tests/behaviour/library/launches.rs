//! What holds for every routine that returns no value: it can be captured, and it is cheap once warm.

use crate::support::*;
use sparse_kernels::*;
use std::ffi::{CStr, c_char};
use std::process::Command;

/// Whether this process runs `test` alone. If not, has such a process pass it.
///
/// Compiled kernels and the simulated device's counters are shared by all of a process.
fn alone(test: &str) -> bool {
    const MARK: &str = "SPARSE_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let name = format!("library::launches::{test}");
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&name, "--exact", "--include-ignored"]);
    let output = command.env(MARK, "").output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(text.contains("ok. 1 passed"), "{text}");
    false
}

/// The operands of a chain of launches, each of which feeds the next.
struct Chain {
    matrix: CsrMatrix<f64, i64>,
    transposed: CsrMatrix<f64, i64>,
    perm: Buffer<i64>,
    indices: [Buffer<i64>; 4],
    vectors: [Buffer<f64>; 2],
    dots: [DeviceScalar<f64>; 2],
}

impl Chain {
    const N: usize = 300;

    fn new(s: &Stream) -> Result<Self, Error> {
        let lengths = (0..Self::N).map(|row| if row == 7 { 5000 } else { row % 4 });
        let a = Pattern::new("one long row", Self::N, lengths);
        let sizes = [a.nnz(), a.nnz(), a.nnz(), Self::N + 1];
        Ok(Chain {
            matrix: a.matrix(s, &numbers(a.nnz(), 1), One),
            transposed: a.matrix(s, &numbers(a.nnz(), 2), One),
            perm: indices(s, &shuffled(Self::N), One),
            indices: sizes.map(|n| s.zeros(n).unwrap()),
            vectors: [3, 4].map(|seed| s.upload(&numbers(Self::N, seed)).unwrap()),
            dots: [s.scalar(0.0)?, s.scalar(0.0)?],
        })
    }

    #[rustfmt::skip]
    fn launch(&mut self, s: &Stream) -> Outcome {
        let Chain { matrix: a, transposed, perm, indices, vectors: [x, y], dots: [dot, dotc] } = self;
        let [row, new_row, new_col, ptr] = indices;
        let (val, col) = (a.values(), a.col_ind());
        gthrz(s, y, x, perm, One)?;
        sctr(s, x, perm, y, One)?;
        axpyi(s, 2.0, x, perm, y, One)?;
        roti(s, x, perm, y, 2.0, 1.0, One)?;
        csr_to_coo(s, a.row_ptr(), row, One)?;
        coo_to_csr(s, row, ptr, One)?;
        coo_permute(s, perm, row, col, new_row, new_col, One)?;
        csrmv(s, Operation::None, 1.0, val, ptr, col, x, 1.0, y, One)?;
        a.multiply(s, Operation::Transpose, 1.0, y, 1.0, x)?;
        coomv(s, Operation::None, 1.0, val, new_row, new_col, x, 1.0, y, One)?;
        a.adjoint_into(s, transposed)?;
        let (t_ptr, t_col, t_val) = transposed.parts_mut();
        csrmm(s, 1, 1.0, &t_val, t_ptr, t_col, y, 1.0, x, One)?;
        gthr(s, x, y, perm, One)?;
        doti_into(s, &val.slice(..Self::N)?, perm, y, dot, One)?;
        dotci_into(s, &val.slice(..Self::N)?, perm, x, dotc, One)
    }

    fn results(&self, s: &Stream) -> Result<(Vec<f64>, [f64; 2]), Error> {
        let dots = [s.read(&self.dots[0])?, s.read(&self.dots[1])?];
        Ok((s.download(&self.vectors[1])?, dots))
    }
}

#[test]
fn each_routine_is_captured_on_its_first_use() -> Outcome {
    if !alone("each_routine_is_captured_on_its_first_use") {
        return Ok(());
    }
    let s = &stream();
    let (mut replayed, mut direct) = (Chain::new(s)?, Chain::new(s)?);
    let graph = s.capture(|s| replayed.launch(s))?;
    assert!(replayed.results(s)? == direct.results(s)?, "a capture ran");
    graph.launch(s)?;
    direct.launch(s)?;
    let wanted = direct.results(s)?;
    assert!(!wanted.1.contains(&0.0));
    assert_eq!(replayed.results(s)?, wanted);
    Ok(())
}

#[test]
#[ignore = "needs the simulated device"]
fn a_warm_launch_neither_allocates_nor_waits() -> Outcome {
    if !alone("a_warm_launch_neither_allocates_nor_waits") {
        return Ok(());
    }
    // SAFETY: the simulator's initialisers only read the environment.
    let simulator = unsafe { libloading::Library::new("libamdhip64.so.6") }.unwrap();
    // SAFETY: this is the simulator's declaration.
    let get = unsafe { simulator.get::<unsafe extern "C" fn(*const c_char) -> i64>("sim_get") };
    let get = get.unwrap();
    // SAFETY: the name ends in a NUL.
    let counter = |name: &CStr| unsafe { get(name.as_ptr()) };
    let costs = || [c"allocations", c"waits", c"compilations"].map(counter);

    let s = &stream();
    let mut chain = Chain::new(s)?;
    chain.launch(s)?;
    s.synchronize()?;
    let (before, launches) = (costs(), counter(c"launches"));
    (0..3).try_for_each(|_| chain.launch(s))?;
    assert_eq!(costs(), before);
    s.synchronize()?;
    assert!(before[0] > 0 && counter(c"launches") > launches);
    Ok(())
}
