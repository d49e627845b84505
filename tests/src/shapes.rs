//! Marked types for kernels of another crate.

use sparse_core::prelude::*;

const DIMENSIONS: usize = 3;

/// A point.
#[sparse_type]
pub type Vector = [f64; DIMENSIONS];

/// All points within a distance of another.
#[sparse_type]
#[derive(Clone, Copy)]
pub struct Ball {
    /// That other point.
    pub centre: Vector,
    /// That distance.
    pub radius: f64,
}

/// How far from the origin the ball reaches.
#[sparse_fn]
pub fn reach(ball: Ball) -> f64 {
    let squares: f64 = ball.centre.iter().map(|v| v * v).sum();
    squares.sqrt() + ball.radius
}
