//! `cargo hetero trace`, and what `run --trace` does before and after the job.

mod clocks;
mod json;
mod links;
mod page;
mod parts;
mod replacement;
mod summary;
mod text;
mod timeline;
mod waits;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use hetero::__private::trace::folder_of_parts;
use serde::de::IgnoredAny;

use crate::shell;
use replacement::Replacement;
use summary::Summary;
use timeline::Timeline;

pub const USUAL_FILE: &str = "trace.json";

const EXAMPLES: &str = "\
Examples:
  cargo hetero run -n 4 --trace
  HETERO_TRACE=job.json srun ./solver && cargo hetero trace job.json
  cargo hetero trace job.json --html";

/// Say where the time of a traced run went
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Trace {
    /// The trace, as HETERO_TRACE or `run --trace` named it [default: trace.json]
    file: Option<PathBuf>,
    /// Also write a page with the timeline [default: FILE with the ending .html]
    #[arg(long, value_name = "PAGE")]
    html: Option<Option<PathBuf>>,
}

impl Trace {
    pub fn execute(self) -> Result<ExitCode> {
        let (file, html) = match (self.file, self.html) {
            (None, Some(Some(file))) if !is_page(&file) => (file, Some(None)),
            (file, html) => (file.unwrap_or(USUAL_FILE.into()), html),
        };
        let summary = Files::new(&file, html)?.summarise(None)?;
        write!(io::stdout(), "{summary}")?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A trace, the parts that it is made of, and its page if one is wanted.
pub struct Files {
    pub trace: PathBuf,
    parts: PathBuf,
    page: Option<PathBuf>,
}

fn is_page(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"))
}

impl Files {
    pub fn new(trace: &Path, page: Option<Option<PathBuf>>) -> Result<Self> {
        let trace = std::path::absolute(trace).context("the trace has no name")?;
        let page = page
            .map(|it| it.map_or(Ok(trace.with_extension("html")), std::path::absolute))
            .transpose()?;
        ensure!(page.as_ref() != Some(&trace), "the page would replace `{}`", trace.display());
        Ok(Self { parts: folder_of_parts(&trace), trace, page })
    }

    pub fn check_writable(&self) -> Result<()> {
        self.page.iter().try_for_each(|page| Replacement::of_page(page).map(drop))?;
        Replacement::of_trace(&self.trace).map(drop)
    }

    /// Removes what the ranks have left, and nothing else.
    pub fn remove_parts(&self) -> Result<()> {
        if self.parts.exists() {
            let name = self.parts.display();
            parts::files(&self.parts)?
                .iter()
                .try_for_each(fs::remove_file)
                .with_context(|| format!("cannot clear `{name}`"))?;
            let _ = fs::remove_dir(&self.parts);
        }
        Ok(())
    }

    pub fn has_parts(&self) -> bool {
        parts::files(&self.parts).is_ok_and(|it| !it.is_empty())
    }

    /// Merges the parts first, if there are any. They stay unless the job is known to have `ended`,
    /// or all its ranks have exited.
    pub fn summarise(&self, ended: Option<SystemTime>) -> Result<Summary> {
        let merged = self.has_parts().then(|| self.merge(ended)).transpose()?;
        let name = self.trace.display();
        let read = || fs::read(&self.trace).with_context(|| format!("cannot read `{name}`"));
        let damaged = || format!("`{name}` is not a whole trace");
        let Some(page) = &self.page else {
            return merged.map_or_else(
                || Ok(json::read::<IgnoredAny>(&read()?).with_context(damaged)?.0),
                Ok,
            );
        };
        let bytes = read()?;
        let (summary, events) = json::read(&bytes).with_context(damaged)?;
        let text = page::render(&summary, &events)?;
        Replacement::of_page(page)?.write(|out| out.write_all(text.as_bytes()))?;
        shell::status("Wrote", page.display());
        Ok(summary)
    }

    fn merge(&self, ended: Option<SystemTime>) -> Result<Summary> {
        let (file, timeline) =
            (Replacement::of_trace(&self.trace)?, Timeline::read(&self.parts, ended)?);
        let summary = Summary::of(&timeline);
        file.write(|out| json::write(&timeline, &summary, out))?;
        shell::status("Wrote", format_args!("{}, which Perfetto opens", self.trace.display()));
        let have_exited = timeline.parts.iter().filter(|it| it.header.ended > 0).count() as u64;
        if ended.is_some() || have_exited == summary.job_size {
            self.remove_parts()?;
        }
        Ok(summary)
    }
}
