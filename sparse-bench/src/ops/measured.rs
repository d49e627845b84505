//! What timing one row gives.

use anyhow::Result;

use crate::peers::Timing;

pub struct Measured {
    pub micros: f64,
    /// The fewest bytes that the operation must read and write.
    pub bytes: usize,
    pub peer: Option<Timing>,
}

impl Measured {
    /// Of that many rounds, the one with the median ratio, or the median time if there is no peer.
    pub fn median(rounds: u16, mut measure: impl FnMut() -> Result<Self>) -> Result<Self> {
        let mut all = (0..rounds).map(|_| measure()).collect::<Result<Vec<_>>>()?;
        let ratio =
            |round: &Self| round.peer.as_ref().map_or(1.0, |peer| peer.micros) / round.micros;
        all.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        Ok(all.swap_remove((all.len() - 1) / 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_round_keeps_both_of_its_times() {
        let mut rounds = [(1.0, 9.0), (8.0, 16.0), (4.0, 2.0)].into_iter();
        let next = || {
            let (micros, theirs) = rounds.next().unwrap();
            let peer = Some(Timing {
                name: "peer",
                micros: theirs,
            });
            Ok(Measured {
                micros,
                bytes: 0,
                peer,
            })
        };
        let median = Measured::median(3, next).unwrap();
        assert_eq!((median.micros, median.peer.unwrap().micros), (8.0, 16.0));
    }
}
