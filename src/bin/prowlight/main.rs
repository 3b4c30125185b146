//! The command: reads its arguments, runs the analysis, and prints the report.

mod disk;
mod host;
mod inputs;
mod serve;
mod terminal;

use clap::{Args, Parser, Subcommand, ValueEnum};
use prowlight::analysis::{Analysis, Notice, Options, Source};
use prowlight::protocol::{Lookup, Scope};
use prowlight::report::size_label;
use prowlight::sources::Site;
use prowlight::{present, related, ui};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

const LOG_BUDGET: u64 = 200_000_000;
const AFTER_HELP: &str = "\
Examples:
  prowlight https://prow.k8s.io/view/gs/kubernetes-ci-logs/logs/JOB/ID --history 10
  go test ./... 2>&1 | prowlight -
  prowlight --format html \"$ARTIFACTS\" > report.html
  prowlight serve https://jenkins.example.com/job/app/7/

Environment:
  GITHUB_TOKEN           Raises GitHub's rate limit
  GITHUB_API_URL         Another GitHub API
  STORAGE_EMULATOR_HOST  Another Cloud Storage API
  NO_COLOR               Plain text

The exit status is 0 when a report was written, whatever it found, and 2 when no input could be read.";

/// Shows what failed in a CI run, whether it is one problem or many, and whether it is known.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the page on loopback, and open the inputs in it
    Serve(serve::ServeArgs),
}

#[derive(Args)]
struct ReportArgs {
    /// A build's URL, a file, a folder, an archive, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<String>,
    /// How to write the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Where to look for issues [default: worked out from the input]
    #[arg(long, value_name = "ORG/REPO", value_parser = repo_name)]
    repo: Option<String>,
    /// Issues saved by `gh issue list --json number,title,body,state,url`, or from the REST API
    #[arg(long, value_name = "FILE")]
    issues: Option<String>,
    /// Also read up to N earlier builds of the job
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    history: usize,
    /// List the lines that a passing run lacks: the job's last green build, or --compare=INPUT
    #[arg(long, value_name = "INPUT", num_args = 0..=1, require_equals = true)]
    compare: Option<Option<String>>,
    /// Allow test names and errors from local logs in searches on GitHub and Sippy
    #[arg(long, conflicts_with = "offline")]
    search: bool,
    /// Search all of a build's logs for clues, however large the download
    #[arg(long)]
    all_logs: bool,
    /// Make no network request
    #[arg(long)]
    offline: bool,
    /// Your own Prow hosts, repositories, labels and error patterns
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
}

fn repo_name(name: &str) -> Result<String, &'static str> {
    related::repo::is_valid(name).then(|| name.to_owned()).ok_or("write it as owner/name")
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        Some(Command::Serve(args)) => serve::run(&args),
        None => futures::executor::block_on(report(cli.report)),
    };
    outcome.map_or_else(
        |problem| {
            complain(&problem);
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn complain(problem: &str) {
    problem.lines().for_each(|line| anstream::eprintln!("prowlight: {}", terminal::plain(line)));
}

/// The owner's settings, under those of the environment.
fn site(path: Option<&PathBuf>) -> Result<Site, String> {
    let read = |path: &PathBuf| {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        text.and_then(|text| Site::parse(&text)).map_err(|error| format!("{}: {error}", path.display()))
    };
    let mut site = path.map(read).transpose()?.unwrap_or_default();
    if let Some(host) = variable("STORAGE_EMULATOR_HOST") {
        site.endpoints.storage = if host.contains("://") { host } else { format!("http://{host}") };
    }
    site.endpoints.github = variable("GITHUB_API_URL").unwrap_or(site.endpoints.github);
    Ok(site)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

async fn report(args: ReportArgs) -> Result<(), String> {
    let mut problems = Vec::new();
    let sources: Vec<Source> = args.inputs.iter().filter_map(|input| inputs::source(input, &mut problems)).collect();
    if sources.is_empty() {
        return Err(problems.join("\n"));
    }
    let history = if args.compare == Some(None) && args.history == 0 { 10 } else { args.history };
    let options = Options {
        repo: args.repo,
        token: variable("GITHUB_TOKEN"),
        offline: args.offline,
        may_search: args.search,
        history,
        earlier: inputs::earlier_builds(&args.inputs, history, &mut problems),
        log_budget: if args.all_logs { u64::MAX } else { LOG_BUDGET },
    };
    let progress = terminal::Progress::default();
    let listener = {
        let progress = progress.clone();
        move |_: &Analysis, notice| {
            if let Notice::Progress(state) = notice {
                progress.show(&state);
            }
        }
    };
    let analysis =
        Analysis::new(Rc::new(host::Native::new(args.offline)), site(args.site.as_ref())?, options, listener);
    if let Err(problem) = analysis.read(sources).await {
        problems.push(problem);
        return Err(problems.join("\n"));
    }
    if let Some(path) = &args.issues {
        let files = inputs::files(path, &mut problems);
        problems.extend(analysis.add_issue_files(files).await.err());
    }
    analysis.look_up().await;
    if let Some(baseline) = &args.compare {
        if let Some(baseline) = baseline {
            let source = inputs::source(baseline, &mut problems);
            analysis.set_baseline(source.unwrap_or(Source::Files(Vec::new()))).await;
        }
        analysis.compare().await;
    }
    problems.extend(unfinished_lookups(&analysis, args.history));
    problems.into_iter().for_each(|problem| analysis.warn(problem));
    drop(progress);

    let report = analysis.state().report.clone();
    let text = match args.format {
        Format::Text => terminal::report(&report, &analysis.site),
        Format::Json => serde_json::to_string_pretty(&report).map_err(|error| error.to_string())? + "\n",
        Format::Markdown => present::markdown::of(Scope::Build, &report, &analysis.site),
        Format::Html => {
            let cards = report.failures.iter().map(|failure| present::card(failure, &report, &analysis.site)).collect();
            ui::standalone::render(report, cards).await
        }
    };
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("the report could not be written: {error}")),
        _ => Ok(()),
    }
}

/// What the page shows beside the report has to be a warning here.
fn unfinished_lookups(analysis: &Analysis, history: usize) -> Vec<String> {
    let state = analysis.state();
    let lookups = &state.lookups;
    let stopped = [&lookups.issues, &lookups.history, &lookups.clues].into_iter().filter_map(|lookup| match lookup {
        Lookup::Stopped(problem) => Some(problem.clone()),
        _ => None,
    });
    let unread = (lookups.unread_log_bytes > 0).then(|| {
        format!("{} of large logs were not searched. --all-logs downloads them.", size_label(lookups.unread_log_bytes))
    });
    let lacks_job = history > 0 && lookups.history == Lookup::Idle && !state.report.failures.is_empty();
    let no_history =
        lacks_job.then(|| "--history needs a build's URL, or a build's folder with earlier ones beside it.".to_owned());
    stopped.chain(unread).chain(no_history).collect()
}
