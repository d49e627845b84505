//! The command line as a user meets it, on the device that `SPARSE_DEVICE` names.

mod files;
mod info;
mod kernels;
mod multiply;
mod permute;
mod solve;
mod transpose;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const OLD_OUTPUT: &str = "what was there before";

/// 1 0 2
/// 0 3 0, out of order, with the 2 as a sum and one of the zeros stored.
const WIDE: &str = "coordinate real general\n2 3 5\n2 3 0\n1 3 1.5\n2 2 3\n1 1 1\n1 3 0.5\n";

fn mtx(text: &str) -> String {
    format!("%%MatrixMarket matrix {text}")
}

/// A scratch folder to run in. Its file `out` exists from the start.
struct Folder(TempDir);

impl Folder {
    /// Each text is a file from the third word of its banner on.
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        fs::write(folder.path("out"), OLD_OUTPUT).unwrap();
        for (name, text) in files {
            fs::write(folder.path(name), mtx(text)).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        names.sort();
        names
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparse-cli"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Standard output and standard error of a command that has to exit with `status`.
    fn run(&self, line: &str, status: i32) -> (String, String) {
        finished(self.command(line).output().unwrap(), status)
    }

    fn prints(&self, line: &str) -> String {
        self.run(line, 0).0
    }

    /// What the command writes to a file, from the third word of the banner on.
    fn writes(&self, line: &str) -> String {
        assert_eq!(self.prints(&format!("{line} -o new")), "");
        self.text("new").strip_prefix(&mtx("")).unwrap().to_owned()
    }

    /// The command has to fail for this cause, and to leave the folder as it was.
    #[track_caller]
    fn refuses(&self, line: &str, cause: &str) {
        let before = self.names();
        let (_, message) = self.run(&format!("{line} -o out"), 1);
        assert!(message.contains(cause), "{line}: {message}");
        assert_eq!((self.names(), &*self.text("out")), (before, OLD_OUTPUT));
    }
}

fn finished(output: Output, status: i32) -> (String, String) {
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(output.status.code(), Some(status), "{err}");
    (out, err)
}
