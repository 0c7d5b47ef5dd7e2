//! Times the release binary, and other programs, in a tree.

use crate::pty::Pty;
use crate::trees::Tree;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_skillvet");

pub struct Usage {
    pub seconds: f64,
    pub processor_seconds: f64,
    pub peak_megabytes: f64,
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The value that this share of the samples does not pass.
pub fn quantile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

/// The jobs take turns, so that a busy moment costs them all alike.
pub fn medians<const N: usize>(jobs: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let rounds: Vec<[f64; N]> = (0..11).map(|_| jobs.map(|job| job())).collect();
    std::array::from_fn(|job| quantile(rounds.iter().map(|round| round[job]).collect(), 0.5))
}

impl Tree {
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.home.path());
        command.env("SKILLVET", BINARY).current_dir(&self.repo).args(["-c", line]);
        command.stdout(Stdio::null());
        command
    }

    /// A shell line, in which `$SKILLVET` is our binary, must end with `status`.
    pub fn time(&self, status: i32, line: &str) -> f64 {
        milliseconds(|| {
            assert_eq!(self.command(line).status().unwrap().code(), Some(status), "{line}")
        })
    }

    pub fn usage(&self, status: i32, arguments: &str) -> Usage {
        let line = format!("/usr/bin/time -f '%e %U %S %M' $SKILLVET {arguments}");
        let output = self.command(&line).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {said}");
        let figures =
            Vec::from_iter(said.lines().last().unwrap().split(' ').flat_map(str::parse::<f64>));
        let [seconds, user, system, peak] = figures[..] else { panic!("no GNU time: {said}") };
        Usage { seconds, processor_seconds: user + system, peak_megabytes: peak * 1024.0 / 1e6 }
    }

    pub fn open(&self, program: &str) -> Pty {
        let mut command = portable_pty::CommandBuilder::new(program);
        command.env_clear();
        command.env("HOME", self.home.path());
        command.cwd(&self.repo);
        Pty::spawn(command, 160, 45)
    }

    /// Closing the program is not timed.
    pub fn until_shown(&self, program: &str, text: &str) -> f64 {
        let mut terminal = None;
        milliseconds(|| _ = terminal.insert(self.open(program)).wait_for(text))
    }

    pub fn first_list(&self, program: &str) -> f64 {
        self.until_shown(program, "skill-000")
    }
}

impl Pty {
    pub fn settle(&mut self) -> &mut Self {
        while self.read(Duration::from_millis(30)).is_ok() {}
        self
    }

    /// For each key, the time until the last byte that it draws, and the processor time it costs.
    ///
    /// `pause` is the silence before each key. Where keys leave the selection alone, a long one
    /// keeps the colour of an earlier key's page from counting as this key's frame.
    pub fn key_to_frame(
        &mut self,
        pause: Duration,
        keys: impl Iterator<Item = &'static str>,
    ) -> [Vec<f64>; 2] {
        let time = |key| {
            while self.read(pause).is_ok() {}
            let used = self.processor_milliseconds();
            let start = Instant::now();
            self.send(key).read(Duration::from_secs(5)).expect("the key draws something");
            let mut last_byte = start.elapsed();
            while self.read(Duration::from_millis(30)).is_ok() {
                last_byte = start.elapsed();
            }
            (last_byte.as_secs_f64() * 1e3, self.processor_milliseconds() - used)
        };
        keys.map(time).collect::<(Vec<_>, Vec<_>)>().into()
    }

    fn processor_milliseconds(&self) -> f64 {
        let nanoseconds = |stats: String| stats.split(' ').next()?.parse::<f64>().ok();
        self.of_each_thread("schedstat").filter_map(nanoseconds).sum::<f64>() / 1e6
    }

    /// A field of Linux's status file, for each thread.
    pub fn status(&self, field: &str) -> Vec<f64> {
        let value = |status: String| {
            status.split_once(&format!("\n{field}:"))?.1.split_whitespace().next()?.parse().ok()
        };
        self.of_each_thread("status").filter_map(value).collect()
    }

    fn of_each_thread(&self, file: &'static str) -> impl Iterator<Item = String> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.process_id().unwrap()));
        let read =
            move |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join(file));
        threads.unwrap().flatten().flat_map(read)
    }
}
