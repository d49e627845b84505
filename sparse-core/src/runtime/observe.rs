//! Looking at a stretch of a stream's work: how long it takes, and how its kernels are run.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::explanation::Explanation;
use super::stream::Queue;
use super::{Error, Stream};

impl Stream {
    /// Runs `work`, waits for what it has queued, and gives how long that took by the device's clock.
    ///
    /// Work that was queued before does not count. Time in which the device waits for the host does, so launch a kernel
    /// once beforehand, to have it compiled. Like any wait, this reports a fault.
    ///
    /// ```
    /// # use sparse_core::prelude::*;
    /// let stream = Device::best()?.stream()?;
    /// let time = stream.time(|stream| stream.zeros::<f32>(1 << 20).map(drop))?;
    /// println!("{time:?}");
    /// # Ok::<(), sparse_core::Error>(())
    /// ```
    pub fn time(&self, work: impl FnOnce(&Stream) -> Result<(), Error>) -> Result<Duration, Error> {
        if self.is_capturing() {
            return Err(Error::not_recordable("timing"));
        }
        let time = if let Queue::Gpu(queue) = &*self.queue {
            let stopwatch = queue.stopwatch()?;
            work(self)?;
            if self.is_capturing() {
                return Err(Error::not_recordable("timing"));
            }
            stopwatch.stop()?
        } else {
            let start = Instant::now();
            work(self)?;
            start.elapsed()
        };
        self.synchronize().map(|()| time)
    }

    /// Runs `work`, and says how each kernel that it launches on the given stream is run: which variant and which version
    /// its arguments chose, and what its loops became there. [`Kernel::explain`](crate::Kernel::explain) has all versions.
    pub fn explain(
        &self,
        work: impl FnOnce(&Stream) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let explanation = Arc::new(Explanation::default());
        let mut stream = self.clone();
        stream.explanation = Some(Arc::downgrade(&explanation));
        work(&stream)?;
        Ok(explanation.take())
    }

    /// Where a launch has to say what it chose, if anywhere.
    #[inline]
    pub(crate) fn explanation(&self) -> Option<Arc<Explanation>> {
        self.explanation.as_ref()?.upgrade()
    }
}
