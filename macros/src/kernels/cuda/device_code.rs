//! Leaves of a source only what NVRTC compiles and the bound kernels need.
//!
//! clang parses the text, some of it is blanked out, and that repeats until nothing more goes.

use std::collections::HashSet;
use std::ops::Range;

use clang::TranslationUnit;
use clang::diagnostic::Severity;
use clang::source::SourceRange;

use super::headers::BUILT_IN_MACROS;
use super::sift::{Sifter, Wanted};
use super::statements::{Token, statements};
use crate::kernels::source::compiler::Compiler;
use crate::kernels::source::edits::{Tokens, span};
use crate::kernels::source::lexer::{Directive, Lexed};
use crate::kernels::source::{diagnostics, macros};

pub struct DeviceCode<'tu> {
    pub text: String,
    pub unit: TranslationUnit<'tu>,
    /// The kernels that were left out.
    pub unbound: HashSet<String>,
}

/// An error, and its offset if it is in the text.
type Problem = (Option<usize>, String);

pub fn extract<'tu>(
    compiler: &Compiler<'tu>,
    original: &str,
    wanted: &Wanted,
) -> Result<DeviceCode<'tu>, String> {
    let directives = Lexed::new(compiler, original)?.directives;
    let (mut text, mut unbound) = (original.to_owned(), HashSet::new());
    let mut earlier = Vec::<Problem>::new();
    loop {
        let unit = compiler.parse(&text)?;
        let problems = problems(compiler, &unit, original);
        let tokens = tokens(compiler, &unit, &text, &directives)?;
        let instances_start = text.len() - wanted.instances_len;
        let statements = statements(&unit, &tokens);
        let sifter = Sifter { statements, directives: &directives, wanted, instances_start };
        let hiding = macros::hiding(&unit, &sifter.mixed());
        if !hiding.is_empty() {
            let expanded = macros::expand(compiler, &unit, &text, &hiding, &BUILT_IN_MACROS)?;
            if expanded.split_whitespace().ne(text.split_whitespace()) {
                return extract(compiler, &expanded, wanted);
            }
        }
        // No kernel needs an assertion, but one that is false must be heard of.
        let is_false = |it: &Problem| {
            [": static_assert failed", ": static assertion failed"]
                .iter()
                .any(|words| it.1.contains(words))
        };
        let cuts = sifter
            .cuts(problems.iter().filter(|it| !is_false(it)).filter_map(|it| it.0), &mut unbound);
        if cuts.is_empty() && problems.is_empty() {
            return Ok(DeviceCode { text, unit, unbound });
        } else if cuts.is_empty() {
            // A call of a host function was explained better while that was still there.
            let first =
                |(place, _): &Problem| earlier.iter().find(|it| place.is_some() && it.0 == *place);
            return Err(diagnostics::join(
                problems.iter().map(|it| first(it).unwrap_or(it).1.clone()),
            ));
        }
        let blanked = blank(&text, &cuts, &directives);
        if blanked == text {
            return Err(diagnostics::join(problems.into_iter().map(|it| it.1)));
        }
        text = blanked;
        earlier.extend(problems);
    }
}

fn problems(compiler: &Compiler, unit: &TranslationUnit, text: &str) -> Vec<Problem> {
    let main = unit.get_file(&compiler.main);
    let errors =
        unit.get_diagnostics().into_iter().filter(|it| it.get_severity() >= Severity::Error);
    // NVIDIA's compilers take `%laneid` in PTX, where clang wants `%%laneid`.
    let errors = errors.filter(|it| !it.get_text().starts_with("invalid % escape"));
    let describe = errors.map(|error| {
        let (location, message) = (error.get_location(), error.get_text());
        let place = location.get_expansion_location();
        (
            (place.file == main).then_some(place.offset as usize),
            diagnostics::at(location, text, &message),
        )
    });
    describe.collect()
}

fn tokens<'a>(
    compiler: &Compiler,
    unit: &TranslationUnit,
    text: &'a str,
    directives: &[Directive],
) -> Result<Vec<Token<'a>>, String> {
    let file = unit.get_file(&compiler.main).ok_or("libclang lost the source")?;
    let [start, end] = [0, text.len()].map(|offset| file.get_offset_location(offset as u32));
    let mut is_hidden = vec![false; text.len()];
    let skipped = file.get_skipped_ranges().into_iter().map(span);
    for range in skipped.chain(directives.iter().map(|it| it.range.clone())) {
        is_hidden[range].fill(true);
    }
    let (all, mut lead) = (Tokens::new(Some(SourceRange::new(start, end)), text), 0);
    let with_leads = all.from(0).map(|(span, text)| Token {
        text,
        lead: std::mem::replace(&mut lead, span.end),
        span,
    });
    Ok(with_leads.filter(|it| !is_hidden[it.span.start]).collect())
}

/// Offsets stay the same. Directives stay, since they hold for what follows. Pragmas belong to the code around them.
fn blank(text: &str, cuts: &[Range<usize>], directives: &[Directive]) -> String {
    let mut is_cut = vec![false; text.len()];
    cuts.iter().for_each(|cut| is_cut[cut.clone()].fill(true));
    let lasts =
        |it: &&Directive| it.name != "pragma" || it.words.first().is_some_and(|it| it == "pack");
    directives.iter().filter(lasts).for_each(|it| is_cut[it.range.clone()].fill(false));
    let bytes =
        text.bytes().zip(is_cut).map(|(it, is_cut)| if is_cut && it != b'\n' { b' ' } else { it });
    String::from_utf8_lossy(&Vec::from_iter(bytes)).into()
}
