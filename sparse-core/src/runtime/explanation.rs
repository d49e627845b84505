//! What launches say of themselves inside `Stream::explain`.

use std::sync::Mutex;

use super::lock;

/// The text that [`Stream::explain`](crate::Stream::explain) gathers.
#[derive(Default)]
pub struct Explanation(Mutex<String>);

impl Explanation {
    /// Appends what there is to say of one launch.
    pub fn add<'a>(&self, head: &str, lines: impl IntoIterator<Item = &'a str>) {
        let mut text = lock(&self.0);
        text.extend([head, "\n"]);
        for line in lines {
            text.extend(["  ", line, "\n"]);
        }
    }

    /// All that has been added.
    pub(super) fn take(&self) -> String {
        std::mem::take(&mut lock(&self.0))
    }
}
