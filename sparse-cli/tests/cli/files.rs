//! What all commands do with their inputs and outputs.

use std::fs::{self, File};

use crate::{Folder, WIDE, finished, mtx};

#[test]
fn bad_input_is_named_with_its_line_and_cause() {
    let x = "array real general\n2 1\n1\n1\n";
    for (body, cause) in [
        ("2 2 1\n0 1 5\n", "a:3: the row index is `0`"),
        ("2 2 1\n1 3 5\n", "a:3: the column index `3` is past"),
        ("2 2 1\n\n1 1 5,5\n", "a:4: `5,5` is not a number"),
        ("2 2 2\n1 1 5\n", "a:3: the file ends after 1 entries"),
        ("2 2 1\n1 1 5\n2 2 5\n", "a:4: more entries than"),
        (
            "2 2 4000000000\n1 1 5\n",
            "a:2: the size line says 4000000000 entries",
        ),
        ("99999999999999999999 2 0\n", "a:2: the number of rows"),
    ] {
        let a = format!("coordinate real general\n{body}");
        let p = "array integer general\n2 1\n2\n1\n";
        let folder = Folder::with(&[("a", &a), ("x", x), ("p", p)]);
        for line in ["transpose a", "permute a p", "multiply a x", "solve a"] {
            folder.refuses(line, cause);
        }
        assert!(folder.run("info a", 1).1.contains(cause));
    }
    Folder::with(&[]).refuses("transpose absent", "absent: cannot read");
}

#[test]
fn gzip_goes_out_and_comes_back_unless_it_is_cut() {
    let folder = Folder::with(&[("a", WIDE)]);
    folder.run("transpose a -o t.gz", 0);
    let bytes = fs::read(folder.path("t.gz")).unwrap();
    assert_eq!(bytes[..2], [0x1f, 0x8b]);
    assert_eq!(
        folder.writes("transpose t.gz"),
        "coordinate real general\n2 3 5\n1 1 1\n1 3 1.5\n1 3 0.5\n2 2 3\n2 3 0\n"
    );
    fs::write(folder.path("t.gz"), &bytes[..bytes.len() - 3]).unwrap();
    folder.refuses("transpose t.gz", "t.gz:8: the gzip data is cut short");
}

#[test]
fn a_file_from_windows_and_fortran_reads_right() {
    let text = "\u{feff}%%MatrixMarket MATRIX Array Real General\r\n\r\n1\t1\r\n+1.5D+02";
    let folder = Folder::with(&[]);
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        fs::write(folder.path("a"), bytes).unwrap();
        assert!(folder.writes("transpose a").ends_with("\n1 1 150\n"));
    }
}

#[test]
fn a_dash_is_standard_input_or_output_and_an_input_may_be_replaced() {
    let folder = Folder::with(&[("a", WIDE)]);
    let piped = |line, status| {
        let input = File::open(folder.path("a")).unwrap();
        finished(folder.command(line).stdin(input).output().unwrap(), status)
    };
    let expected = mtx(&folder.writes("transpose a"));
    assert_eq!(
        piped("transpose - -o -", 0),
        (expected.clone(), String::new())
    );
    assert!(piped("multiply - - -o -", 1).1.contains("only one input"));
    folder.run("transpose a -o a", 0);
    assert_eq!(folder.text("a"), expected);
}

#[test]
fn an_output_that_cannot_be_written_is_seen_before_the_entries() {
    let folder = Folder::with(&[("a", "coordinate real general\n1 1 1\nnot an entry\n")]);
    for output in ["absent/out", "."] {
        let (_, message) = folder.run(&format!("transpose a -o {output}"), 1);
        assert!(
            message.contains(&format!("{output}: cannot write")),
            "{message}"
        );
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::process::{Command, Stdio};

    use super::*;
    use crate::OLD_OUTPUT;

    /// `multiply a x` writes millions of lines, from files of two.
    fn with_a_long_result() -> Folder {
        Folder::with(&[
            ("a", "coordinate real general\n3000 1 0\n"),
            ("x", "coordinate real general\n1 3000 0\n"),
        ])
    }

    #[test]
    fn a_full_disk_is_an_error() {
        let folder = Folder::with(&[("a", WIDE)]);
        for line in ["transpose a -o -", "info a", "emit"] {
            let full = File::create("/dev/full").unwrap();
            let (_, message) = finished(folder.command(line).stdout(full).output().unwrap(), 1);
            assert!(
                message.contains("standard output: cannot write"),
                "{message}"
            );
        }
    }

    #[test]
    fn a_closed_pipe_ends_the_command_quietly() {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let folder = Folder::with(&[]);
        let output = folder.command("emit gthr").stdout(writer).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    }

    /// Sends `signals` to a command that `wrapper` starts, while it writes. Gives its exit status.
    fn interrupted(wrapper: &[&str], signals: &[&str]) -> Option<i32> {
        let folder = with_a_long_result();
        let before = folder.names();
        // The signals may be ignored where the tests run, as they are in a background job.
        let mut child = Command::new("env")
            .arg("--default-signal")
            .args(wrapper)
            .arg(env!("CARGO_BIN_EXE_sparse-cli"))
            .args("multiply a x -o out --device cpu".split(' '))
            .current_dir(&folder.0)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let is_draft = |path: &std::path::PathBuf| {
            !before.contains(path) && fs::metadata(path).is_ok_and(|about| about.len() > 0)
        };
        while !folder.names().iter().any(is_draft) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        for signal in signals {
            let kill = format!("kill -{signal} {}", child.id());
            assert!(
                Command::new("sh")
                    .args(["-c", &kill])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let status = child.wait().unwrap();
        assert_eq!((folder.names(), &*folder.text("out")), (before, OLD_OUTPUT));
        status.code()
    }

    #[test]
    #[cfg_attr(not(debug_assertions), ignore = "an optimised build may finish first")]
    fn an_interrupted_command_leaves_the_old_file_and_no_other() {
        assert_eq!(interrupted(&[], &["INT"]), Some(130));
        assert_eq!(interrupted(&[], &["HUP"]), Some(129));
        assert_eq!(interrupted(&["nohup"], &["HUP", "TERM"]), Some(143));
    }

    fn on_terminal(folder: &Folder, arguments: &str) -> String {
        let line = format!("'{}' {arguments}", env!("CARGO_BIN_EXE_sparse-cli"));
        let mut script = Command::new("script");
        script
            .args(["-qec", &line, "/dev/null"])
            .env("TERM", "xterm");
        let output = script.stdin(Stdio::null()).current_dir(&folder.0).output();
        finished(output.unwrap(), 0).0
    }

    #[test]
    #[ignore = "needs util-linux's `script`, for a terminal"]
    fn progress_shows_on_a_terminal() {
        let folder = Folder::with(&[("a", WIDE)]);
        let screen = on_terminal(&folder, "transpose a -o out");
        assert!(
            screen.contains("reading a") && screen.contains("writing out"),
            "{screen:?}"
        );
        assert!(
            screen.ends_with("\x1b[2K"),
            "the line is not cleared: {screen:?}"
        );

        let folder = Folder::with(&[("a", "array real symmetric\n2 2\n4\n1\n3\n")]);
        let screen = on_terminal(&folder, "solve a -o out");
        assert!(
            screen.contains("1e0 │██") && screen.contains("─ 2 steps"),
            "{screen:?}"
        );
    }
}
