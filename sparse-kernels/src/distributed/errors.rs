//! Errors that all ranks share.

use crate::check::invalid;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use sparse_core::Error;

pub const NAME: &str = "distributed matrix";

/// Makes a failure on one rank a failure on all, so that none waits for another that has left.
pub fn agree<R>(world: &SimpleCommunicator, result: Result<R, Error>) -> Result<R, Error> {
    let own = if result.is_err() { world.rank() } else { -1 };
    let mut failed = -1;
    world.all_reduce_into(&own, &mut failed, SystemOperation::max());
    if result.is_ok() && failed >= 0 {
        return Err(invalid(format!("rank {failed} has failed")));
    }
    result
}
