//! The results of a search through all files, as they come.

use super::engine::Engine;
use super::route::Route;
use super::{Command, dom, log};
use crate::labels::{counted, size_label, thousands};
use crate::model::Error;
use crate::protocol::{Answer, Document, Hits, Reply, Request, RequestId, Sweep, View};
use crate::ui::{Shared, fold, list, text};
use yew::prelude::*;

const PAGE: usize = 40;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub engine: Shared<Engine>,
    pub text: String,
    pub regex: bool,
    pub command: Callback<Command>,
}

pub enum Msg {
    Heard(Answer),
    SearchAll,
    More,
}

#[derive(Default)]
pub struct Results {
    request: RequestId,
    /// With all hits so far.
    sweep: Sweep,
    is_done: bool,
    problem: Option<Error>,
    further_pages: usize,
}

impl Results {
    fn begin(context: &Context<Self>, is_unbounded: bool) -> Self {
        let Props { engine, text, regex, .. } = context.props();
        let request = Request::Sweep { text: text.clone(), regex: *regex, is_unbounded };
        Self { request: engine.ask(&request, context.link().callback(Msg::Heard)), ..Self::default() }
    }
}

impl Component for Results {
    type Message = Msg;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        Self::begin(context, false)
    }

    fn changed(&mut self, context: &Context<Self>, _: &Props) -> bool {
        *self = Self::begin(context, false);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Heard(answer) if answer.to != self.request => return false,
            Msg::Heard(Answer { reply, is_last, .. }) => {
                self.is_done = is_last;
                match reply {
                    Ok(Reply::Sweep(mut sweep)) => {
                        self.sweep.hits.append(&mut sweep.hits);
                        self.sweep = Sweep { hits: std::mem::take(&mut self.sweep.hits), ..sweep };
                    }
                    other => self.problem = other.err(),
                }
            }
            Msg::SearchAll => *self = Self::begin(context, true),
            Msg::More => self.further_pages += 1,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, link) = (context.props(), context.link());
        let Sweep { hits, searched, files, unasked: (unasked, bytes), problems } = &self.sweep;
        let lines = counted(hits.iter().map(|hits| hits.lines as usize).sum(), "line");
        let status = match self.is_done {
            true => format!("{lines} in {} of {}.", thousands(hits.len() as u64), counted(*files, "file")),
            false => format!("{lines} so far, after {} of {}…", thousands(*searched as u64), counted(*files, "file")),
        };
        let other_kind = Route::Search(props.text.clone(), !props.regex);
        let unread = list("", problems.iter().take(PAGE).map(|problem| Html::from(&problem.message)));
        let shown = PAGE * (self.further_pages + 1);
        html! {
            <div class="sweep" aria-busy={(!self.is_done).to_string()}>
                <div class="tools">
                    {dom::toggle("Regex", props.regex, props.command.reform(move |_| Command::Amend(other_kind.clone())))}
                    <span role="status">{self.problem.as_ref().map_or(status, ToString::to_string)}</span>
                </div>
                if *unasked > 0 {
                    <p class="notice">
                        {format!("Not searched: {}, of {}. ", counted(*unasked, "further file"), size_label(*bytes))}
                        {dom::button("Download and search them", link.callback(|_| Msg::SearchAll))}
                    </p>
                }
                if let Some(unread) = unread {
                    {fold("notice warning", format!("{} could not be read in full", counted(problems.len(), "file")).into(), false, unread)}
                }
                <div>{for hits.iter().take(shown).map(|hits| of_file(hits, props))}</div>
                if hits.len() > shown { <div class="more">{dom::button("Show more files", link.callback(|_| Msg::More))}</div> }
            </div>
        }
    }
}

fn of_file(Hits { path, lines, first }: &Hits, props: &Props) -> Html {
    let view = View {
        document: Document::File(path.clone()),
        search: props.text.clone(),
        regex: props.regex,
        ..View::default()
    };
    let href = |line: u32| Route::Viewer(view.clone(), Some((line, line))).href();
    let hit = |(line, spans): &(u32, Vec<_>)| {
        html! { <><a class="place" href={href(*line)}>{line}</a><code>{log::spans(spans)}</code></> }
    };
    html! {
        <section class="panel">
            <h2><a href={href(first.first().map_or(1, |(line, _)| *line))}>{path}</a>{text("time", counted(*lines as usize, "line"))}</h2>
            {list("hits", first.iter().map(hit))}
        </section>
    }
}
