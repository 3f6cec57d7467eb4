//! Replaces uses of macros by their expansions, which clang's own preprocessor works out.

use std::collections::BTreeSet;

use clang::source::SourceRange;
use clang::{EntityKind, TranslationUnit};

use crate::kernels::source::compiler::Compiler;
use crate::kernels::source::edits::{Edits, Tokens, span};
use crate::kernels::source::{diagnostics, pins};

const MARK: &str = "hetero expansion:";
const SPELL: [&str; 3] = [
    "-W#pragma-messages",
    "-Dhetero_quote(...)=#__VA_ARGS__",
    "-Dhetero_spell(...)=hetero_quote(__VA_ARGS__)",
];

/// The outermost uses of macros that hold one of the sorted `places`.
pub fn hiding<'tu>(unit: &'tu TranslationUnit, places: &[usize]) -> Vec<SourceRange<'tu>> {
    let (mut found, mut end) = (Vec::new(), 0);
    for expansion in unit.get_entity().get_children() {
        let is_use =
            expansion.get_kind() == EntityKind::MacroExpansion && expansion.is_in_main_file();
        let Some(range) = expansion.get_range().filter(|_| is_use) else { continue };
        // These two are macros only for us, or are defined again by the prelude.
        let is_kept = matches!(
            expansion.get_name().as_deref(),
            Some("kernel" | "__kernel" | "ATOMIC_VAR_INIT")
        );
        let span = span(range);
        let next = places.get(places.partition_point(|&place| place < span.start));
        if !is_kept && span.start >= end && next.is_some_and(|&place| place < span.end) {
            found.push(range);
            end = span.end;
        }
    }
    found
}

/// libclang cannot print preprocessed text, but it reports `#pragma message`, which expands macros.
/// The built-in macros that are `kept` stay as they are.
pub fn expand(
    compiler: &Compiler,
    unit: &TranslationUnit,
    text: &str,
    uses: &[SourceRange],
    kept: &[&str],
) -> Result<String, String> {
    let (mut asking, mut words) = (Edits::default(), BTreeSet::new());
    for &range in uses {
        let tokens = Tokens::new(Some(range), text);
        let call = tokens.line(span(range));
        words.extend(tokens.from(0).map(|(_, token)| token.to_owned()));
        asking.insert(
            span(range).start,
            format!("\n#pragma message(\"{MARK}\" hetero_spell({call}))\n"),
        );
    }
    let asking =
        String::from_iter(kept.iter().map(|it| format!("#undef {it}\n"))) + &asking.apply(text);
    let answer = compiler.preprocess(&asking, &SPELL)?;
    let messages = answer.get_diagnostics().into_iter().map(|diagnostic| diagnostic.get_text());
    let mut expansions =
        messages.filter_map(|message| message.strip_prefix(MARK).map(String::from));

    let mut edits = pins::pin_macros(compiler, unit, text, words)?;
    for &range in uses {
        let unknown =
            || diagnostics::at(range.get_start(), text, "this macro cannot be expanded by itself");
        edits.replace(span(range), format!(" {} ", expansions.next().ok_or_else(unknown)?));
    }
    Ok(edits.apply(text))
}
