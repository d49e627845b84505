//! The fall of a residual, drawn in block characters on a logarithmic scale.

/// From empty to full, in eighths.
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const LINE_WIDTH: usize = 20;
const CHART_WIDTH: usize = 60;
const CHART_HEIGHT: usize = 8;

/// The logarithms of evenly spaced residuals, from the first to the last, and whole numbers around them.
struct Curve {
    exponents: Vec<f64>,
    bottom: f64,
    top: f64,
}

impl Curve {
    fn new(history: &[f64], width: usize) -> Curve {
        // An exact solution is drawn a digit below the others.
        let positive = history.iter().copied().filter(|&value| value > 0.0);
        let sample = |column: usize| history[(history.len() - 1) * column / (width - 1)];
        let samples: Vec<f64> = (0..width).map(sample).collect();
        let floor = if samples.contains(&0.0) {
            positive.fold(1.0, f64::min).log10() - 1.0
        } else {
            f64::MIN_POSITIVE.log10()
        };
        let exponent = |value: f64| value.min(f64::MAX).log10().max(floor);
        let exponents: Vec<f64> = samples.into_iter().map(exponent).collect();
        let bottom = exponents.iter().copied().fold(0.0, f64::min).floor();
        let top = exponents
            .iter()
            .copied()
            .fold(bottom + 1.0, f64::max)
            .ceil();
        Curve {
            exponents,
            bottom,
            top,
        }
    }

    /// One of `height` lines, counted from the lowest.
    fn line(&self, at: usize, height: usize) -> String {
        let block = |exponent: &f64| {
            let share = (exponent - self.bottom) / (self.top - self.bottom);
            let eighths = ((share * (8 * height) as f64).round() as usize).max(1);
            BLOCKS[eighths.saturating_sub(8 * at).min(8)]
        };
        self.exponents.iter().map(block).collect()
    }
}

/// A single short line, for a solve that is running. `history` is not empty.
pub fn line(history: &[f64]) -> String {
    Curve::new(history, LINE_WIDTH).line(0, 1)
}

/// Several lines, with axes. `history` is not empty.
pub fn chart(history: &[f64]) -> String {
    let curve = Curve::new(history, CHART_WIDTH);
    let mut lines = Vec::new();
    for at in (0..CHART_HEIGHT).rev() {
        let label = match at {
            0 => format!("1e{}", curve.bottom as i32),
            _ if at + 1 == CHART_HEIGHT => format!("1e{}", curve.top as i32),
            _ => String::new(),
        };
        let line = format!("{label:>6} │{}", curve.line(at, CHART_HEIGHT));
        lines.push(line.trim_end().to_owned());
    }
    let steps = format!(" {} steps", history.len() - 1);
    lines.push(format!("{:>6} └{steps:─>CHART_WIDTH$}", ""));
    lines.join("\n")
}
