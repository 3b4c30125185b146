//! Sippy's knowledge of an OpenShift build: its risk, and its tests' pass rates and bugs.

use super::Tally;
use super::searches::{self, Search};
use crate::lookups::{Context, Patch};
use crate::model::{Error, Kind};
use crate::sources::sippy::Sippy;

const MOST_TESTS: usize = 20;
const BUGS_OF_A_TEST: usize = 5;

pub(super) async fn ask(context: &Context<'_>, tally: &mut Tally, interim: &dyn Fn(Patch)) -> Result<(), Error> {
    let (report, sippy) = (&context.report, Sippy(context.platform));
    if context.options.offline || !report.repo.as_ref().is_some_and(|repo| context.platform.site.has_sippy(repo)) {
        return Ok(());
    }
    let build = report.build().and_then(|build| build.id.as_ref()).filter(|_| searches::may_send_any_text(context));
    // Bugs are worth asking for even if this fails.
    let analysed = if let Some(id) = build { sippy.analysis(id).await } else { Ok(None) };
    let analysis = analysed.as_ref().ok().and_then(Option::as_ref);
    let risk = analysis.and_then(|analysis| analysis.risk());
    interim(Patch::Risk(risk.clone()));

    for (at, test) in report.failures.iter().filter(|failure| failure.kind == Kind::Test).enumerate() {
        let name = searches::exact_name(test, &context.evidence);
        let search = Search::Sippy(name.to_string());
        if at >= MOST_TESTS && !search.is_agreed(context) || !tally.admits(&search, context) {
            continue;
        }
        let mut bugs = sippy.bugs(&name).await?;
        bugs.truncate(BUGS_OF_A_TEST);
        let pass_rate = match (analysis.and_then(|analysis| analysis.pass_rate(&name)), &risk) {
            (None, Some(risk)) => sippy.pass_rate(&risk.release, &name).await,
            (judged, _) => Ok(judged),
        };
        interim(Patch::Sippy { id: test.id, bugs, pass_rate: pass_rate.clone().unwrap_or_default() });
        pass_rate?;
        tally.made.insert(search);
    }
    analysed.map(drop)
}
