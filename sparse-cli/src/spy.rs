//! A picture of where a matrix's entries lie.

/// Lines for a square matrix. It is twice as many characters wide, which looks square.
const SIDE: usize = 32;
const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];

/// `len` positions divided evenly into `parts`.
struct Axis {
    len: u128,
    parts: usize,
}

impl Axis {
    fn new(len: usize, most_parts: usize) -> Axis {
        Axis {
            len: len as u128,
            parts: most_parts.min(len),
        }
    }

    fn part_of(&self, position: usize) -> usize {
        (position as u128 * self.parts as u128 / self.len) as usize
    }

    fn size_of(&self, part: usize) -> f64 {
        let start = |part: usize| (part as u128 * self.len).div_ceil(self.parts as u128);
        (start(part + 1) - start(part)) as f64
    }
}

/// A character is blank only if its block of the matrix has no entry, and the densest is solid.
pub fn plot(rows: usize, cols: usize, entries: impl Iterator<Item = (usize, usize)>) -> String {
    if rows == 0 || cols == 0 {
        return String::new();
    }
    let longest = rows.max(cols).max(SIDE) as u128;
    let scaled = |len: usize, side: usize| (len as u128 * side as u128).div_ceil(longest) as usize;
    let width = scaled(cols, 2 * SIDE);
    let (down, across) = (Axis::new(rows, scaled(rows, SIDE)), Axis::new(cols, width));
    let mut densities = vec![0.0; down.parts * across.parts];
    for (row, col) in entries {
        densities[down.part_of(row) * across.parts + across.part_of(col)] += 1.0;
    }
    for (block, density) in densities.iter_mut().enumerate() {
        *density /= down.size_of(block / across.parts) * across.size_of(block % across.parts);
    }
    let densest = densities.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    // The root keeps a heavy diagonal from hiding the differences among the rest.
    let shade = |density: f64| SHADES[((density / densest).sqrt() * 4.0).ceil() as usize];

    let edge = "─".repeat(width);
    let mut picture = format!("┌{edge}┐\n");
    for line in densities.chunks(across.parts) {
        picture.push('│');
        picture.extend((0..width).map(|at| shade(line[at * across.parts / width])));
        picture.push_str("│\n");
    }
    picture + &format!("└{edge}┘\n")
}
