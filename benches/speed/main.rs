//! Times rolelint, and agnix beside it. docs/performance.md has the method and the figures.
#![allow(clippy::disallowed_methods, clippy::print_stdout)]

mod inputs;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;

use self::inputs::{Inputs, PLANTED};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROLELINT: &str = env!("CARGO_BIN_EXE_rolelint");

/// Each command is run for about this long, and at least `FEWEST_RUNS` times.
const MILLISECONDS: f64 = 500.0;
const FEWEST_RUNS: usize = 5;

#[derive(Parser)]
struct Args {
    /// The agnix binary to compare with; without it only rolelint is timed
    #[arg(long)]
    agnix: Option<PathBuf>,
    /// A folder of real repositories. They are copied, and left as they are
    #[arg(long)]
    repos: Option<PathBuf>,
    /// Leave the generated inputs on disk
    #[arg(long)]
    keep: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Job<'a> {
    command: Command,
    input: &'a str,
    /// A text that the output must hold.
    proof: &'a str,
}

impl<'a> Job<'a> {
    fn new(program: impl AsRef<std::ffi::OsStr>, args: &str, root: &Path) -> Self {
        let mut command = Command::new(program);
        command.args(args.split(' ')).current_dir(root).env("AGNIX_TELEMETRY", "0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        Self { command, input: "", proof: "" }
    }

    fn check(root: &Path) -> Self {
        Self { proof: PLANTED, ..Self::new(ROLELINT, "check --format json", root) }
    }

    fn milliseconds(&mut self) -> Result<f64> {
        let start = Instant::now();
        let mut child = self.command.spawn()?;
        child.stdin.take().map(|mut stdin| stdin.write_all(self.input.as_bytes())).transpose()?;
        let output = child.wait_with_output()?;
        let elapsed = start.elapsed().as_secs_f64() * 1e3;
        let has_run =
            matches!(output.status.code(), Some(0 | 1)) && String::from_utf8_lossy(&output.stdout).contains(self.proof);
        if has_run {
            Ok(elapsed)
        } else {
            Err(format!("{:?} failed, or missed the planted breach", self.command).into())
        }
    }
}

/// The median time of each job. They take turns, so that a busy machine slows them alike.
fn medians(jobs: &mut [Job<'_>]) -> Result<Vec<f64>> {
    let warm_up = jobs.iter_mut().map(Job::milliseconds).sum::<Result<f64>>()?;
    let mut times = vec![Vec::new(); jobs.len()];
    for _ in 0..((MILLISECONDS * jobs.len() as f64 / warm_up) as usize).max(FEWEST_RUNS) {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            times.push(job.milliseconds()?);
        }
    }
    Ok(times.into_iter().map(median).collect())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// Ours, and agnix's or NaN.
fn side_by_side(root: &Path, agnix: Option<&PathBuf>) -> Result<(f64, f64)> {
    let peer = agnix.map(|agnix| Job { proof: "diagnostics", ..Job::new(agnix, ". --format json", root) });
    let times = medians(&mut std::iter::once(Job::check(root)).chain(peer).collect::<Vec<_>>())?;
    Ok((times[0], times.get(1).copied().unwrap_or(f64::NAN)))
}

fn against_agnix(named: &[(&str, &Path)], real: &[PathBuf], agnix: Option<&PathBuf>) -> Result {
    println!("| Input | rolelint, ms | agnix, ms | Ratio |\n|---|--:|--:|--:|");
    for (name, root) in named {
        let (ours, theirs) = side_by_side(root, agnix)?;
        println!("| {name} | {ours:.1} | {theirs:.1} | {:.1} |", theirs / ours);
    }
    let times = real.iter().map(|root| side_by_side(root, agnix)).collect::<Result<Vec<_>>>()?;
    let ratios = || times.iter().map(|(ours, theirs)| theirs / ours);
    if let Some((worst, root)) = ratios().zip(real).min_by(|a, b| a.0.total_cmp(&b.0)) {
        let mean = (ratios().map(f64::ln).sum::<f64>() / times.len() as f64).exp();
        let (ours, theirs): (Vec<_>, Vec<_>) = times.iter().copied().unzip();
        let (count, name) = (real.len(), root.file_name().unwrap_or_default().to_string_lossy());
        println!(
            "| {count} real repositories: medians, and the geometric mean | {:.1} | {:.1} | {mean:.1} |",
            median(ours),
            median(theirs)
        );
        println!("\nThe lowest ratio on a real repository is {worst:.1}, on {name}.");
    }
    Ok(())
}

fn each_command(team: &Path, large: &Path) -> Result {
    let formats =
        ["text", "short", "json", "sarif", "github", "gitlab"].map(|format| format!("check --format {format}"));
    let views = ["text", "json", "markdown", "mermaid"].map(|format| format!("roles --format {format}"));
    let others =
        ["check --staged", "check --diff", "diff", "diff --format json", "diff --format markdown", "explain", "guard"];
    println!("\n| Command | Team, ms | 5,000 profiles, ms |\n|---|--:|--:|");
    for args in formats.iter().chain(&views).map(String::as_str).chain(others) {
        let call = r#"{"hook_event_name":"PreToolUse","agent_id":"1","agent_type":"reviewer","tool_name":"Bash","tool_input":{"command":"git diff | head"}}"#;
        let job = |root| Job { input: if args == "guard" { call } else { "" }, ..Job::new(ROLELINT, args, root) };
        let times = [medians(&mut [job(team)])?[0], medians(&mut [job(large)])?[0]];
        println!("| `{args}` | {:.1} | {:.1} |", times[0], times[1]);
    }
    Ok(())
}

fn scaling(pairs: &[(&str, &Path, &Path)]) -> Result {
    println!(
        "\n| Input | A tenth, ms | Whole, ms | Growth | One thread, ms | Gain of all cores | Peak MB |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for (name, tenth, whole) in pairs {
        let mut alone = Job::check(whole);
        alone.command.env("RAYON_NUM_THREADS", "1");
        let [tenth, all, alone] = medians(&mut [Job::check(tenth), Job::check(whole), alone])?[..] else { continue };
        println!(
            "| {name} | {tenth:.1} | {all:.1} | {:.1} | {alone:.1} | {:.2} | {:.0} |",
            all / tenth,
            alone / all,
            peak_megabytes(whole)
        );
    }
    Ok(())
}

/// By GNU time; NaN without it.
fn peak_megabytes(root: &Path) -> f64 {
    let output = Command::new("time").args(["-qf", "%M", ROLELINT, "--format", "json"]).current_dir(root).output();
    let kilobytes = output.ok().and_then(|output| String::from_utf8_lossy(&output.stderr).trim().parse::<f64>().ok());
    kilobytes.map_or(f64::NAN, |kilobytes| kilobytes / 1e3)
}

fn main() -> Result {
    let args = Args::parse();
    let listed = args.repos.iter().map(std::fs::read_dir).collect::<std::io::Result<Vec<_>>>()?;
    let mut repositories: Vec<_> =
        listed.into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    repositories.sort();
    let inputs = Inputs::new(&repositories)?;
    let real = repositories.iter().map(|repository| inputs.copy_of(repository)).collect::<Result<Vec<_>>>()?;
    let (team, codex, claude) = (inputs.team()?, inputs.codex_profiles(5000)?, inputs.claude_profiles(1000)?);
    let (cards, files) = (inputs.cards(5000)?, inputs.other_files(200_000)?);
    let large = [
        ("5,000 Codex profiles", &*codex),
        ("1,000 Claude profiles", &claude),
        ("5,000 cards", &cards),
        ("200,000 other files", &files),
    ];
    let tenths =
        [inputs.codex_profiles(500)?, inputs.claude_profiles(100)?, inputs.cards(500)?, inputs.other_files(20_000)?];
    against_agnix(&[&[("the seven-role team", &*team)], &large[..]].concat(), &real, args.agnix.as_ref())?;
    each_command(&team, &codex)?;
    scaling(&large.iter().zip(&tenths).map(|(&(name, whole), tenth)| (name, &**tenth, whole)).collect::<Vec<_>>())?;
    if args.keep {
        println!("\nThe inputs are in {}.", inputs.keep().display());
    }
    Ok(())
}
