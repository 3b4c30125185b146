//! The command: reads its arguments, runs the analysis, and prints the report.

mod disk;
mod host;
mod inputs;
mod progress;
mod scratch;
mod serve;
mod terminal;

use clap::{Args, Parser, Subcommand, ValueEnum};
use prowlight::labels::size_label;
use prowlight::lookups::Options;
use prowlight::model::{Cause, Error};
use prowlight::protocol::{Lookup, Scope};
use prowlight::sources::Site;
use prowlight::sources::resolve::Source;
use prowlight::state::{Notice, Session};
use prowlight::{present, related, ui};
use scratch::Scratch;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

const LOG_BUDGET: u64 = 200_000_000;
/// How far back `--compare` looks for a green build, if `--history` does not say.
const BUILDS_TO_COMPARE: usize = 10;
/// Of a survey. Each may cost the logs of a build.
const EXPLAINED_PROBLEMS: usize = 5;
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
    /// A link to a build, a pull request, a job or a TestGrid dashboard; a job's name; a file, a folder, an archive, or - for standard input
    #[arg(required_unless_present = "compare", value_name = "INPUT")]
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
    /// Also read up to N earlier builds of the job [default for a job or a dashboard: 30]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    history: usize,
    /// List the lines that a passing run lacks: the job's last green build, or else this input
    #[arg(long, value_name = "INPUT", num_args = 0..=1)]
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
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    complain(&error);
    ExitCode::from(2)
}

fn complain(error: &Error) {
    error.message.lines().for_each(|line| anstream::eprintln!("prowlight: {line}"));
}

/// The owner's settings, under those of the environment.
fn site(path: Option<&PathBuf>) -> Result<Site, Error> {
    let read = |path: &PathBuf| {
        let text = std::fs::read_to_string(path).map_err(Error::from);
        text.and_then(|text| Site::parse(&text)).map_err(|error| error.about(&path.to_string_lossy()))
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

async fn report(mut args: ReportArgs) -> Result<(), Error> {
    // In `prowlight --compare URL`, the only input is the build to look at.
    if args.inputs.is_empty() {
        let input = args.compare.as_mut().and_then(Option::take);
        args.inputs.push(input.ok_or_else(|| Error::new(Cause::Input, "--compare needs an input to compare."))?);
    }
    let scratch = Scratch::default();
    let host =
        if args.offline { host::Native::offline(scratch.clone()) } else { host::Native::online(scratch.clone()) };
    let options = Options {
        repo: args.repo.clone(),
        token: variable("GITHUB_TOKEN"),
        offline: args.offline,
        may_search: args.search,
        history: if args.compare == Some(None) && args.history == 0 { BUILDS_TO_COMPARE } else { args.history },
        is_history_chosen: true,
        log_budget: if args.all_logs { u64::MAX } else { LOG_BUDGET },
        ..Options::default()
    };
    let bar = progress::Bar::default();
    let shown = bar.clone();
    let session = Session::new(Rc::new(host), site(args.site.as_ref())?, options, move |_, notice| {
        if let Notice::Progress(progress) = notice {
            shown.show(&progress);
        }
    });
    analyse(&session, &args, &scratch).await?;
    drop(bar);

    let material = session.material();
    let text = match args.format {
        Format::Text => terminal::report(&material),
        Format::Json => present::json::of(&material),
        Format::Markdown => present::markdown::of(Scope::Report, "", &material),
        Format::Html => ui::standalone::render(&material).await,
    };
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(Cause::Storage, format!("the report could not be written: {error}")))
        }
        _ => Ok(()),
    }
}

async fn analyse(session: &Session, args: &ReportArgs, scratch: &Scratch) -> Result<(), Error> {
    let mut sources: Vec<Source> = args.inputs.iter().flat_map(|input| inputs::sources(input, scratch)).collect();
    sources.extend(inputs::earlier_builds(&args.inputs[0], session.state().options.history));
    session.open(sources).await?;
    if let Some(path) = &args.issues {
        session.add_issue_files(inputs::sources(path, scratch)).await;
    }
    if let Some(Some(baseline)) = &args.compare {
        session.set_baseline(inputs::sources(baseline, scratch)).await;
    }
    session.look_up().await;
    session.explain_first_problems(EXPLAINED_PROBLEMS).await;
    if args.compare.is_some() {
        session.compare().await;
    }
    unfinished_lookups(session, args).into_iter().for_each(|warning| session.warn(warning));
    Ok(())
}

/// What the page shows beside the report has to be a warning here.
fn unfinished_lookups(session: &Session, args: &ReportArgs) -> Vec<String> {
    let state = session.state();
    let mut warnings = Vec::new();
    warnings.extend(state.lookups.token_refusal.as_ref().map(ToString::to_string));
    if let Lookup::Stopped(error) = &state.lookups.issues {
        warnings.push(error.to_string());
    }
    if state.lookups.unread_log_bytes > 0 {
        let size = size_label(state.lookups.unread_log_bytes);
        warnings.push(format!("{size} of large logs were not searched. --all-logs downloads them."));
    }
    if args.history > 0 && state.lookups.history == Lookup::Idle && !state.report.failures.is_empty() {
        warnings.push("--history needs a build's URL, or a build's folder with earlier ones beside it.".to_owned());
    }
    warnings
}
