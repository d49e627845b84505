//! PageRank on a web with a few hubs. The kernel is the textbook's loops; the compiler balances the hubs' rows.

use sparse_kernels::Error;
use sparse_kernels::prelude::*;

const PAGES: usize = 100_000;
const DAMPING: f64 = 0.85;

/// One round of the power method over incoming links. Gives the change in the 1-norm.
#[sparse_kernel]
fn round<I: SparseIndex>(
    out_ptr: &[I],
    in_ptr: &[I],
    source: &[I],
    share: &mut [f64],
    rank: &mut [f64],
) -> f64 {
    let mut dangling = 0.0;
    for page in 0..rank.len() {
        let links = out_ptr[page + 1] - out_ptr[page];
        if links == 0 {
            dangling += rank[page];
        } else {
            share[page] = rank[page] / links as f64;
        }
    }
    let teleport = (1.0 - DAMPING + DAMPING * dangling) / rank.len() as f64;
    let mut change = 0.0;
    for page in 0..rank.len() {
        let mut inflow = 0.0;
        for k in in_ptr[page]..in_ptr[page + 1] {
            inflow += share[source[k]];
        }
        let next = teleport + DAMPING * inflow;
        change += (next - rank[page]).abs();
        rank[page] = next;
    }
    change
}

/// Each page has up to seven links, most of them to pages with low numbers.
fn web(stream: &Stream) -> Result<CsrMatrix<u8, i32>, Error> {
    let (mut row_ptr, mut targets) = (vec![0], Vec::new());
    for page in 0..PAGES {
        for _ in 0..page % 8 {
            let uniform = (targets.len() as f64 * std::f64::consts::SQRT_2).fract();
            targets.push((uniform.powi(6) * PAGES as f64) as i32);
        }
        row_ptr.push(targets.len() as i32);
    }
    let ones = vec![1; targets.len()];
    CsrMatrix::from_host(
        stream,
        (PAGES, PAGES),
        &row_ptr,
        &targets,
        &ones,
        IndexBase::Zero,
    )
}

fn main() -> Result<(), Error> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let outgoing = web(&stream)?;
    let incoming = outgoing.transpose(&stream)?;
    println!("{PAGES} pages and {} links on {device}\n", outgoing.nnz());
    println!("{}", round::KERNEL.explain());

    let (out_ptr, in_ptr, source) = (
        outgoing.row_ptr(),
        incoming.offsets(&stream)?,
        incoming.col_ind(),
    );
    let mut rank = stream.upload(&vec![1.0 / PAGES as f64; PAGES])?;
    let mut share = stream.zeros(PAGES)?;
    let mut rounds = 1;
    while round(
        &stream,
        out_ptr,
        in_ptr,
        source,
        &mut share,
        &mut rank,
        IndexBase::Zero,
    )? > 1e-10
    {
        rounds += 1;
    }

    let mut ranked: Vec<(usize, f64)> = stream.download(&rank)?.into_iter().enumerate().collect();
    let total: f64 = ranked.iter().map(|page| page.1).sum();
    assert!((total - 1.0).abs() < 1e-9, "the ranks add up to {total}");
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    println!("after {rounds} rounds:");
    for (page, rank) in &ranked[..5] {
        println!("  page {page:>6}  {rank:.6}");
    }
    Ok(())
}
